// BROKEN ON PURPOSE. Do not copy this file: copy ../checkout/checkout_split_tx.go.
//
// It looks reasonable because it releases its connection, and does so whenever payment answers. What
// runs out is the pool: each charge that fails loses one connection for good. The lab leak shows it.

package broken

import (
	"context"
	"log/slog"

	"github.com/jackc/pgx/v5"

	"headroom/services/labkit/livepool"
	"headroom/services/order/internal/payment"
	"headroom/services/order/internal/settle"
	"headroom/services/order/internal/store"
	"headroom/services/platform/dbpool"
	"headroom/services/platform/deadline"
)

// NoRelease is broken on purpose: it takes a connection by hand, and one path does not give it back.
type NoRelease struct {
	DB       dbpool.DB
	Pool     *livepool.Borrower
	Payments payment.Provider
}

// Place implements checkout.Checkout.
func (c NoRelease) Place(ctx context.Context, request store.Request) (store.Order, error) {
	// The permit comes first, so that a request that is shed has written nothing.
	ctx, permit, err := c.Payments.Admit(ctx)
	if err != nil {
		return store.Order{}, err
	}
	defer permit.Release()

	var order store.Order
	var fresh bool
	err = c.DB.Tx(ctx, func(ctx context.Context, tx pgx.Tx) (err error) {
		order, fresh, err = store.Reserve(ctx, tx, request)
		return err
	})
	if err != nil || !fresh {
		return order, settle.IgnoreUnknownCommit(err)
	}

	status := permit.Charge(ctx, order) // no connection is held
	permit.Release()

	return c.record(ctx, order, status), nil
}

// record stores the provider's answer. If it cannot, the order stays pending for the reconciler.
func (c NoRelease) record(ctx context.Context, order store.Order, status store.Status) store.Order {
	ctx, cancel := deadline.Detach(ctx)
	defer cancel()
	conn, err := c.Pool.Acquire(ctx)
	if err != nil {
		return order
	}
	if status == store.Pending { // the charge failed, so there is nothing to store
		return order // THE FLAW: this path does not release conn
	}
	err = pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) (err error) {
		status, err = store.Settle(ctx, tx, order.ID, status)
		return err
	})
	conn.Release()
	if err != nil {
		slog.WarnContext(ctx, "a payment's outcome was not recorded", "order", order.ID, "error", err)
		return order
	}
	order.Status = status
	return order
}
