// This program serves the shop's orders. It is configured by ORDER_* variables.
package main

import (
	"context"
	"net/http"

	"headroom/services/order/internal/dependencies"
	"headroom/services/order/internal/service"
	"headroom/services/order/internal/store"
	"headroom/services/platform/dbpool"
	"headroom/services/platform/deadline"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/httpserver"
	"headroom/services/platform/outbound"
	"headroom/services/platform/telemetry"
)

// name is the service's in logs, traces and pg_stat_activity, and the prefix of its variables. It also
// names the table of applied migrations, so rename that table if you change it.
const name = "order"

func main() { httpserver.Main(name, (*config).declare, run) }

type config struct {
	server       httpserver.Config
	telemetry    telemetry.Config
	pool         dbpool.Config
	dependencies outbound.Configs
	shop         service.Config
}

func (c *config) declare(d envconfig.Declarer) {
	c.server.Declare(d, service.Port)
	c.telemetry.Declare(d)
	c.pool.Declare(d)
	c.dependencies = dependencies.Table.Declare(d)
	c.shop.Declare(d)
}

// run migrates the database and serves until ctx ends.
func run(ctx context.Context, loaded *envconfig.Loaded[config]) error {
	c := loaded.Config
	tel, err := telemetry.Start(ctx, name, c.telemetry.Sampler(), c.telemetry.Level())
	if err != nil {
		return err
	}
	srv, err := httpserver.New(name, c.server, tel, loaded)
	if err != nil {
		return err
	}

	if err := dbpool.Migrate(ctx, name, c.pool, store.Migrations); err != nil {
		return err
	}
	db, err := dbpool.New(name, c.pool, srv.Gates)
	if err != nil {
		return err
	}
	defer db.Close()
	srv.Ready = db.Ready
	srv.Admin.Handle("GET /debug/leaks", httpserver.JSON(http.StatusOK, func(http.ResponseWriter, *http.Request) (any, error) {
		return db.Leaks.List(), nil
	}))

	clients, err := outbound.NewClients(c.dependencies, srv.Gates)
	if err != nil {
		return err
	}
	// Calls can outlast their requests. They get the same time to finish, and the pool closes
	// only afterwards, so that a late answer can be recorded.
	grace, cancel := deadline.Outlive(ctx, c.server.ShutdownTimeout)
	defer cancel()
	defer clients.Drain(grace)

	shop, err := service.New(c.shop, service.NewResources(c.shop, db, clients, c.dependencies, srv.Gates))
	if err != nil {
		return err
	}
	shop.API.Register(srv.Public)
	return srv.Run(ctx, shop.Reconciler.Run, shop.Reconciler.ReportOldest, shop.Reconciler.ReportNeedingReview)
}
