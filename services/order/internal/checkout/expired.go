package checkout

import (
	"context"
	"log/slog"
	"time"

	"headroom/services/order/internal/payment"
	"headroom/services/order/internal/store"
)

// Providers commonly keep a key for 24 hours. The hour to spare is for a call that waits in their queue.
const defaultKeyLifetime = 23 * time.Hour

// resolveExpired decides an order whose key the provider may have forgotten. A repeat of the charge
// could take the money twice, and a void alone would say "voided" although the money was taken.
// Without proof the order stays pending, for a person to review.
func resolveExpired(ctx context.Context, permit payment.Permit, order store.Order) store.Status {
	charged, err := permit.Charged(ctx, order)
	switch {
	case err != nil:
		slog.WarnContext(ctx, "an order needs review", "order", order.ID, "error", err)
		return store.Pending
	case charged:
		return store.Paid
	}
	// The search misses a charge that is still queued or very new. The provider knows the key of such a one.
	return permit.Void(ctx, order)
}
