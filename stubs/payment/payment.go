// Package payment is the stub of a payment provider, with an idempotent ledger on disk.
package payment

import (
	"context"
	"errors"
	"time"

	"headroom/services/labkit/liveconfig"
	"headroom/services/labkit/liveserver"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
	"headroom/services/platform/httpserver"
	"headroom/stubs/internal/provider"
)

// Port is the default public port.
const Port = 8083

// Gates lists the stub's gates.
func Gates() []gate.Spec { return provider.Gates() }

// Config is the stub's settings.
type Config struct {
	stub                       provider.Config
	ledgerPath                 string
	ledgerSync                 bool
	loseReplyRate, declineRate float64
	refuseRate                 float64
	keyLifetime                time.Duration
}

// Declare declares the settings.
func (c *Config) Declare(d envconfig.Declarer) {
	c.stub.Declare(d, Port, 50*time.Millisecond)
	d.Startup().Text(&c.ledgerPath, "ledger.path", "ledger.db", nil, "File that holds the ledger.")
	d.Startup().Bool(&c.ledgerSync, "ledger.sync", true, "Flush each charge to disk. Without it the ledger survives a kill but not a power cut.")
	d.Float(&c.loseReplyRate, "lose_reply_rate", 0, 0, 1, "Share of new charges after which the connection is dropped without an answer.")
	d.Float(&c.declineRate, "decline_rate", 0, 0, 1, "Share of new charges that are declined.")
	d.Float(&c.refuseRate, "refuse_rate", 0, 0, 1, "Share of calls that do nothing and answer 403, as to a merchant whose account is closed.")
	d.Duration(&c.keyLifetime, "key_lifetime", 0, 0, 365*24*time.Hour, "Time after which a key is forgotten, so that a repeat is a new charge and a void says voided. Its charge stands. 0s is never.")
}

// Run serves until ctx ends.
func Run(ctx context.Context, live *liveconfig.Live[Config]) (err error) {
	c := live.Get()
	srv, err := liveserver.New(ctx, "payment", c.stub.Server, live)
	if err != nil {
		return err
	}
	ledger, err := openLedger(c.ledgerPath, c.ledgerSync)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, ledger.db.Close()) }()

	r := routes{ledger: ledger, config: live.Get, stub: provider.New(srv.Gates, func() provider.Config { return live.Get().stub })}
	live.Watch(func(c Config) {
		srv.Configure(c.stub.Server)
		r.stub.Configure(c.stub)
	})
	srv.Public.POST("/charges", httpserver.Handle(r.charge))
	srv.Public.POST("/charges/:key/void", httpserver.Handle(r.void))
	srv.Public.GET("/charges/:reference", httpserver.Handle(r.find))
	srv.Admin.HandleFunc("GET /ledger", r.list)
	return srv.Run(ctx)
}
