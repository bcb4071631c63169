// This program is the shop's order service. It is configured by ORDER_* variables.
package main

import (
	"context"
	"net/http"

	"headroom/services/order/internal/service"
	"headroom/services/order/internal/store"
	"headroom/services/platform/dbpool"
	"headroom/services/platform/deadline"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/httpserver"
	"headroom/services/platform/telemetry"
)

func main() { httpserver.Main("order", (*config).declare, run) }

type config struct {
	server    httpserver.Config
	telemetry telemetry.Config
	pool      dbpool.Config
	shop      service.Config
}

func (c *config) declare(d envconfig.Declarer) {
	c.server.Declare(d, service.Port)
	c.telemetry.Declare(d)
	c.pool.Declare(d)
	c.shop.Declare(d)
}

// run migrates the database and serves until ctx ends.
func run(ctx context.Context, loaded *envconfig.Loaded[config]) error {
	c := loaded.Config
	tel, err := telemetry.Start(ctx, "order", c.telemetry.Sampler(), c.telemetry.Level())
	if err != nil {
		return err
	}
	srv, err := httpserver.New("order", c.server, tel, loaded)
	if err != nil {
		return err
	}

	if err := dbpool.Migrate(ctx, "order", c.pool, store.Migrations); err != nil {
		return err
	}
	db, err := dbpool.New("order", c.pool, srv.Gates)
	if err != nil {
		return err
	}
	defer db.Close()
	srv.Ready = db.Ready
	srv.Admin.Handle("GET /debug/leaks", httpserver.JSON(http.StatusOK, func(http.ResponseWriter, *http.Request) (any, error) {
		return db.Leaks.List(), nil
	}))

	resources, err := service.NewResources(c.shop, db, srv.Gates)
	if err != nil {
		return err
	}
	// Calls can outlast their requests. They get the same time to finish.
	grace, cancel := deadline.Outlive(ctx, c.server.ShutdownTimeout)
	defer cancel()
	defer resources.Drain(grace)

	shop, err := service.New(c.shop, resources)
	if err != nil {
		return err
	}
	shop.API.Register(srv.Public)
	return srv.Run(ctx, shop.Reconciler.Run, shop.Reconciler.ReportOldest)
}
