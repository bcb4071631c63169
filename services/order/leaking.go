package order

import (
	"context"

	"headroom/services/labkit/livepool"
	"headroom/services/order/internal/broken"
	"headroom/services/order/internal/payment"
	"headroom/services/order/internal/store"
)

// leakingMode is the checkout.mode in which the pool keeps leaks. Any other gets the connections back.
const leakingMode = "no_release"

// leaking runs broken.NoRelease, and tells the pool when each checkout has ended. The pool can then
// take back what was forgotten, at shutdown or when the mode changes, and never a connection in use.
type leaking struct {
	db       *livepool.Pool
	payments payment.Provider
}

func (l leaking) Place(ctx context.Context, request store.Request) (store.Order, error) {
	borrower := l.db.Borrower()
	defer borrower.Leave()
	return broken.NoRelease{DB: l.db, Pool: borrower, Payments: l.payments}.Place(ctx, request)
}
