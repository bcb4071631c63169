// This program is the shop's order service. It is configured by ORDER_* variables.
package main

import (
	"context"

	"headroom/services/order/internal/service"
	"headroom/services/order/internal/store"
	"headroom/services/platform/dbpool"
	"headroom/services/platform/deadline"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/httpserver"
)

func main() { httpserver.Main("order", load, run) }

type config struct {
	server httpserver.Config
	pool   dbpool.Config
	shop   service.Config
}

func load(name string, environ []string) (*envconfig.Loaded[config], error) {
	return envconfig.Load(name, func(c *config, d envconfig.Declarer) {
		c.server.Declare(d, service.Port)
		c.pool.Declare(d)
		c.shop.Declare(d)
	}, environ)
}

// run migrates the database and serves until ctx ends.
func run(ctx context.Context, loaded *envconfig.Loaded[config]) error {
	c := loaded.Config
	srv, err := httpserver.New(ctx, "order", c.server, loaded, httpserver.Hooks{})
	if err != nil {
		return err
	}
	if err := dbpool.Migrate(ctx, "order", c.pool.URL, store.Migrations); err != nil {
		return err
	}
	db, err := dbpool.New("order", c.pool, srv.Gates)
	if err != nil {
		return err
	}
	defer db.Close()

	shop, err := service.New(srv, db, nil, func() *service.Config { return &c.shop })
	if err != nil {
		return err
	}
	// Calls can outlast their requests. They get the same time to finish.
	grace, cancel := deadline.Outlive(ctx, c.server.ShutdownTimeout)
	defer cancel()
	defer shop.Drain(grace)

	shop.API.Register(srv.Public)
	return srv.Run(ctx, shop.Reconciler.Run, shop.Reconciler.ReportOldest)
}
