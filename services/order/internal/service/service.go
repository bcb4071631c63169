// Package service wires the shop's parts together: checkout, sessions, summaries and a client for
// each dependency.
package service

import (
	"context"
	"time"

	"headroom/services/order/internal/api"
	"headroom/services/order/internal/checkout"
	"headroom/services/order/internal/payment"
	"headroom/services/order/internal/sessions"
	"headroom/services/order/internal/settle"
	"headroom/services/order/internal/store"
	"headroom/services/order/internal/summary"
	"headroom/services/platform/dbpool"
	"headroom/services/platform/gate"
	"headroom/services/platform/httpserver"
	"headroom/services/platform/outbound"
)

// Service is the shop's parts. Register its API, and run its Reconciler beside the server.
type Service struct {
	API        api.API
	Reconciler *checkout.Reconciler
	Payments   payment.Provider
	Users      *sessions.Cache
	// SizeSummaries returns how many summaries are admitted at once, and how long others wait.
	SizeSummaries func(Config) gate.Config

	summaries *gate.Gate
	clients   [len(dependencies)]*outbound.Client
}

// New builds the parts. config returns the settings in force, and shared is as in outbound.New.
func New(srv *httpserver.Server, db *dbpool.Pool, shared *gate.Gate, config func() *Config) (_ *Service, err error) {
	s := &Service{summaries: srv.Gates.GateFor(summary.Gate)}
	for i, dependency := range dependencies {
		if s.clients[i], err = outbound.New(dependency.name, config().dependencies[i], srv.Gates, shared); err != nil {
			return nil, err
		}
	}
	if s.Users, err = sessions.NewCache(config().Sessions, sessions.FromAuth(s.Client("auth"))); err != nil {
		return nil, err
	}
	s.Users.Renew = sessions.AheadOfOthers(s.Client("auth"))

	s.Payments = payment.New(s.Client("payment"), func(ctx context.Context, order store.Order, status store.Status) {
		settle.Record(ctx, db, order, status)
	})
	s.Reconciler = checkout.NewReconciler(db, s.Payments, func() checkout.ReconcileConfig { return config().Reconcile })
	s.SizeSummaries = func(c Config) gate.Config { return c.Summary.Admission(c.Dependency) }
	s.API = api.API{
		DB:            db,
		Sessions:      &sessions.SingleFlight{Cache: s.Users},
		Checkout:      checkout.SplitTx{DB: db, Payments: s.Payments},
		Summaries:     &summary.Service{DB: db, Admission: s.summaries, Client: s.Client},
		ChargeTimeout: func() time.Duration { return config().Dependency("payment").Timeout },
	}

	srv.Ready = db.Ready
	s.Configure(*config())
	return s, nil
}

// Client returns the client of a row in the table of dependencies.
func (s *Service) Client(name string) *outbound.Client { return s.clients[index(name)] }

// Configure applies c.
func (s *Service) Configure(c Config) {
	for i, client := range s.clients {
		client.Configure(c.dependencies[i])
	}
	s.Users.Configure(c.Sessions)
	s.summaries.Configure(s.SizeSummaries(c))
}

// Drain waits for the calls that have outlasted their requests, until ctx ends. A late answer to a
// charge is recorded, so close the pool only afterwards.
func (s *Service) Drain(ctx context.Context) {
	for _, client := range s.clients {
		client.Drain(ctx)
	}
}
