// Package outcome keeps the names that learners' exercise folders may import. Other code uses the
// package settle.
package outcome

import (
	"context"

	"headroom/services/order/internal/settle"
	"headroom/services/order/internal/store"
	"headroom/services/platform/dbpool"
)

// Record is settle.Record.
func Record(ctx context.Context, db dbpool.DB, order store.Order, status store.Status) store.Order {
	return settle.Record(ctx, db, order, status)
}

// UnlessUnknown is settle.IgnoreUnknownCommit.
func UnlessUnknown(err error) error { return settle.IgnoreUnknownCommit(err) }
