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
	"headroom/services/order/internal/explain"
	"headroom/services/order/internal/service"
	"headroom/services/platform/dbpool"
	"headroom/services/platform/deadline"
	"headroom/services/platform/gate"
	"headroom/services/platform/httpserver"
)

// Run migrates the database, seeds the samples and serves until ctx ends.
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
	if err := migrateAndSeed(ctx, c.pool.Config); err != nil {
		return err
	}
	if err := dbpool.Migrate(ctx, "order_explanations", c.pool.Config, explain.Migrations); err != nil {
		return err
	}
	db, err := livepool.New("order", c.pool, srv.Gates)
	if err != nil {
		return err
	}
	defer db.Close()
	srv.Ready = db.Ready
	srv.Admin.Handle("GET /debug/leaks", httpserver.JSON(http.StatusOK, func(http.ResponseWriter, *http.Request) (any, error) {
		return db.Leaks(), nil
	}))
	live.Watch(func(c Config) {
		srv.Configure(c.server)
		db.Configure(c.pool)
		db.KeepLeaks(c.checkoutMode == leakingMode)
	})

	resources, clients, err := liveResources(live, db, srv.Gates)
	if err != nil {
		return err
	}
	// Calls can outlast their requests. They get the same time to finish.
	grace, cancel := deadline.Outlive(ctx, c.server.ShutdownTimeout)
	defer cancel()
	defer resources.Clients.Drain(grace)

	shop, err := service.New(c.shop, resources)
	if err != nil {
		return err
	}
	v := newVariants(live, srv.Gates, db, shop)
	parts := &Parts{
		Checkout: v.checkout, Sessions: v.sessions, Summaries: shop.API.Summaries, Reconciler: shop.Reconciler,
		DB: db.Current(), Payments: shop.Payments, SessionTTL: c.shop.Sessions.TTL,
		Auth: clients["auth"].Current(), Inventory: clients["inventory"].Current(),
		Shipping: clients["shipping"].Current(), Loyalty: clients["loyalty"].Current(),
	}
	replace(parts, srv.Gates)
	routes := newAPI(db, parts, v)
	routes.register(srv.Public)
	routes.registerExplanations(srv.Server)
	return srv.Run(ctx, reconcilerJobs(live, parts.Reconciler)...)
}
