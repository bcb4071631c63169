// BROKEN ON PURPOSE. Do not copy this file: copy ../checkout/checkout_split_tx.go.
//
// It looks reasonable because one transaction seems to make the order and its charge all or nothing.
// What runs out is the pool: each checkout holds a connection for as long as the provider takes.
// The lab tx-scope shows it.

package broken

import (
	"context"

	"github.com/jackc/pgx/v5"

	"headroom/services/order/internal/payment"
	"headroom/services/order/internal/settle"
	"headroom/services/order/internal/store"
	"headroom/services/platform/dbpool"
)

// OneTx is broken on purpose: it charges inside the transaction.
type OneTx struct {
	DB       dbpool.DB
	Payments payment.Provider
}

// Place implements checkout.Checkout.
func (c OneTx) Place(ctx context.Context, request store.Request) (store.Order, error) {
	var order store.Order
	var fresh bool
	var status store.Status
	err := c.DB.Tx(ctx, func(ctx context.Context, tx pgx.Tx) (err error) {
		order, fresh, err = store.Reserve(ctx, tx, request)
		if err != nil || !fresh {
			return err
		}
		ctx, permit, err := c.Payments.Admit(ctx)
		if err != nil {
			return err
		}
		defer permit.Release()

		status = permit.Charge(ctx, order) // THE FLAW: the connection idles in its transaction
		permit.Release()

		if status != store.Pending {
			status, err = store.Settle(context.WithoutCancel(ctx), tx, order.ID, status)
		}
		return err
	})
	if err == nil && fresh {
		order.Status = status
	}
	return order, settle.IgnoreUnknownCommit(err)
}
