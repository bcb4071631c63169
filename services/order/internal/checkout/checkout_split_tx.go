package checkout

import (
	"context"

	"github.com/jackc/pgx/v5"

	"headroom/services/order/internal/payment"
	"headroom/services/order/internal/settle"
	"headroom/services/order/internal/store"
	"headroom/services/platform/dbpool"
)

// SplitTx charges between two short transactions, so no connection waits on the provider.
//
// It gives up atomicity: a crash or a lost reply leaves a pending order, which the Reconciler must
// finish. Do not run one without the other.
type SplitTx struct {
	DB       dbpool.DB
	Payments payment.Provider
}

// Place implements Checkout.
func (c SplitTx) Place(ctx context.Context, request store.Request) (store.Order, error) {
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

	return settle.Record(ctx, c.DB, order, status), nil
}
