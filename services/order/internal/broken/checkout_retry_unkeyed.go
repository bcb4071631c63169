// BROKEN ON PURPOSE. Do not copy this file: copy ../checkout/checkout_split_tx.go.
//
// It looks reasonable because a call that failed should be tried again. But the provider takes each
// attempt for a new charge, so customers pay twice. The lab lost-payment shows it.

package broken

import (
	"context"

	"github.com/jackc/pgx/v5"

	"headroom/services/order/internal/payment"
	"headroom/services/order/internal/settle"
	"headroom/services/order/internal/store"
	"headroom/services/platform/dbpool"
)

// RetryUnkeyed is broken on purpose: it repeats a charge that has no idempotency key.
type RetryUnkeyed struct {
	DB       dbpool.DB
	Payments payment.Provider
}

// Place implements checkout.Checkout.
func (c RetryUnkeyed) Place(ctx context.Context, request store.Request) (store.Order, error) {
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

	order.ChargeKey = "" // THE FLAW: nothing tells the provider that the second call is a repeat
	status := permit.Charge(ctx, order)
	if status == store.Pending {
		status = permit.Charge(ctx, order)
	}
	permit.Release()

	return settle.Record(ctx, c.DB, order, status), nil
}
