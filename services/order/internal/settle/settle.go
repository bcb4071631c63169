// Package settle ends a checkout without telling the client anything that may be untrue.
package settle

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"

	"headroom/services/order/internal/store"
	"headroom/services/platform/dbpool"
)

// The time that Record allows: what is left of the request's deadline, within these bounds.
const leastTime, mostTime = 300 * time.Millisecond, 5 * time.Second

// Record stores the provider's answer in a transaction of its own, even if the client has left. If
// there is no answer or it cannot be stored, the order stays pending for the reconciler.
func Record(ctx context.Context, db dbpool.DB, order store.Order, status store.Status) store.Order {
	if status == store.Pending {
		return order
	}
	ctx, cancel := outlast(ctx)
	defer cancel()
	var stands store.Status
	err := db.Tx(ctx, func(ctx context.Context, tx pgx.Tx) (err error) {
		stands, err = store.Settle(ctx, tx, order.ID, status)
		return err
	})
	if err != nil {
		slog.WarnContext(ctx, "a payment's outcome was not recorded", "order", order.ID, "error", err)
		return order
	}
	order.Status = stands
	return order
}

// Postpone keeps the reconciler away from a pending order for a time, even if the client has left.
func Postpone(ctx context.Context, db dbpool.DB, order store.Order, delay time.Duration) {
	ctx, cancel := outlast(ctx)
	defer cancel()
	err := db.Use(ctx, func(ctx context.Context, conn *pgx.Conn) error { return store.Postpone(ctx, conn, order.ID, delay) })
	if err != nil {
		slog.WarnContext(ctx, "an order was not postponed", "order", order.ID, "error", err)
	}
}

func outlast(ctx context.Context) (context.Context, context.CancelFunc) {
	timeout := mostTime
	if at, ok := ctx.Deadline(); ok && ctx.Err() == nil { // a client is waiting
		timeout = min(max(time.Until(at), leastTime), mostTime)
	}
	return context.WithTimeout(context.WithoutCancel(ctx), timeout)
}

// IgnoreUnknownCommit drops the error of a commit that may have worked. The order may exist, so the client
// must not be told that nothing happened.
func IgnoreUnknownCommit(err error) error {
	if errors.Is(err, dbpool.ErrCommitUnknown) {
		return nil
	}
	return err
}
