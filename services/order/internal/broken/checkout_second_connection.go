// BROKEN ON PURPOSE. Do not copy this file: copy ../checkout/checkout_split_tx.go.
//
// It looks reasonable because pricing is a plain read, so it goes to the pool as reads do. What runs
// out is the pool: once every connection belongs to a checkout that wants another, none can go on.
// The lab pool-deadlock shows it.

package broken

import (
	"context"

	"github.com/jackc/pgx/v5"

	"headroom/services/order/internal/payment"
	"headroom/services/order/internal/settle"
	"headroom/services/order/internal/store"
	"headroom/services/platform/dbpool"
)

// SecondConnection is broken on purpose: it asks the pool for a connection while it holds one.
type SecondConnection struct {
	DB       dbpool.DB
	Payments payment.Provider
}

// Place implements checkout.Checkout.
func (c SecondConnection) Place(ctx context.Context, request store.Request) (store.Order, error) {
	// The permit comes first, so that a request that is shed has written nothing.
	ctx, permit, err := c.Payments.Admit(ctx)
	if err != nil {
		return store.Order{}, err
	}
	defer permit.Release()

	var order store.Order
	var fresh bool
	err = c.DB.Tx(ctx, func(ctx context.Context, tx pgx.Tx) (err error) {
		// THE FLAW: this should use tx.
		if err := c.DB.Use(ctx, func(ctx context.Context, conn *pgx.Conn) (err error) {
			order, err = store.Price(ctx, conn, request)
			return err
		}); err != nil {
			return err
		}
		order, fresh, err = store.ReservePriced(ctx, tx, request, order)
		return err
	})
	if err != nil || !fresh {
		return order, settle.IgnoreUnknownCommit(err)
	}

	status := permit.Charge(ctx, order) // no connection is held
	permit.Release()

	return settle.Record(ctx, c.DB, order, status), nil
}
