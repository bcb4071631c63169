// Package order is the order service of the labs. It wraps the reference, which internal/service and
// cmd/order-reference wire alone, in the broken variants and the faults. variants.go is the only
// place that knows which implementation of a part is in use.
package order

import (
	"context"
	"net/http"

	"headroom/services/labkit/liveconfig"
	"headroom/services/labkit/livepool"
	"headroom/services/labkit/liveserver"
	"headroom/services/order/internal/service"
	"headroom/services/order/internal/store"
	"headroom/services/platform/dbpool"
	"headroom/services/platform/deadline"
	"headroom/services/platform/gate"
	"headroom/services/platform/httpserver"
)

// Run migrates the database and serves until ctx ends.
func Run(ctx context.Context, live *liveconfig.Live[Config]) error {
	return run(ctx, live, func(*Parts, *gate.Registry) {})
}

// RunWith is Run with some parts replaced, as they are in an exercise.
func RunWith(ctx context.Context, live *liveconfig.Live[Config], replace func(*Parts)) error {
	return run(ctx, live, func(parts *Parts, gates *gate.Registry) {
		replace(parts)
		parts.countRefusals(gates)
	})
}

func run(ctx context.Context, live *liveconfig.Live[Config], replace func(*Parts, *gate.Registry)) error {
	c := live.Get()
	srv, err := liveserver.New(ctx, "order", c.server, live)
	if err != nil {
		return err
	}
	if err := prioritise(srv, live); err != nil {
		return err
	}
	if err := dbpool.Migrate(ctx, "order", c.pool.URL, store.Migrations); err != nil {
		return err
	}
	db, err := livepool.New("order", c.pool, srv.Gates)
	if err != nil {
		return err
	}
	defer db.Close()
	srv.Admin.Handle("GET /debug/leaks", httpserver.JSON(http.StatusOK, func(http.ResponseWriter, *http.Request) (any, error) {
		return db.Leaks(), nil
	}))

	shared := srv.Gates.GateFor(outboundGate)
	shop, err := service.New(srv.Base(), db.Pool, shared, func() *service.Config { return &live.Get().shop })
	if err != nil {
		return err
	}
	// Calls can outlast their requests. They get the same time to finish.
	grace, cancel := deadline.Outlive(ctx, c.server.ShutdownTimeout)
	defer cancel()
	defer shop.Drain(grace)

	v := newVariants(live, srv.Gates, db, shop)
	shop.SizeSummaries = v.admission(shop.SizeSummaries)
	live.Watch(func(c Config) {
		srv.Configure(c.server)
		db.Configure(c.pool)
		shared.Configure(c.outbound)
		shop.Configure(c.shop)
	})
	adaptPayment(live, srv.Gates)
	parts := Parts{
		API: API{
			DB: db.Pool, Summaries: shop.API.Summaries, ChargeTimeout: shop.API.ChargeTimeout,
			Sessions: v.sessions, Checkout: v.checkout, Device: v.device,
		},
		Reconciler: shop.Reconciler, Payments: shop.Payments, SessionTTL: c.shop.Sessions.TTL,
		Auth: shop.Client("auth"), Inventory: shop.Client("inventory"), Shipping: shop.Client("shipping"), Loyalty: shop.Client("loyalty"),
	}
	replace(&parts, srv.Gates)
	parts.Register(srv.Public.Group("", httpserver.Handle(v.mount)), httpserver.Handle(v.handOff))
	reconciling := func(c *Config) bool { return c.reconcile }
	return srv.Run(ctx, while(live, reconciling, shop.Reconciler.Run), while(live, reconciling, shop.Reconciler.ReportOldest))
}
