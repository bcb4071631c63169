// BROKEN ON PURPOSE. Do not copy this file: copy ../checkout/checkout_split_tx.go.
//
// It looks reasonable because a call that failed should be undone. But no answer does not mean no
// charge, so customers pay for orders that are then cancelled. The lab lost-payment shows it.

package broken

import (
	"context"

	"github.com/jackc/pgx/v5"

	"headroom/services/order/internal/payment"
	"headroom/services/order/internal/settle"
	"headroom/services/order/internal/store"
	"headroom/services/platform/dbpool"
)

// CancelUnknown is broken on purpose: it takes an unknown outcome for a failure.
type CancelUnknown struct {
	DB       dbpool.DB
	Payments payment.Provider
}

// Place implements checkout.Checkout.
func (c CancelUnknown) Place(ctx context.Context, request store.Request) (store.Order, error) {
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
	if status == store.Pending {
		status = store.Cancelled // THE FLAW: the provider may have charged
	}

	return settle.Record(ctx, c.DB, order, status), nil
}
