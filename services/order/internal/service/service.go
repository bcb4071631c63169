// Package service wires the shop's parts together: checkout, sessions and summaries.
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
)

// Service is the shop's parts. Register its API, and run its Reconciler beside the server.
type Service struct {
	Resources
	API        api.API
	Reconciler *checkout.Reconciler
	Payments   payment.Provider
	Users      *sessions.Cache
}

// New builds the parts.
func New(c Config, resources Resources) (_ *Service, err error) {
	s := &Service{Resources: resources}
	auth := s.Client("auth")
	if s.Users, err = sessions.NewCache(c.Sessions, sessions.FromAuth(auth), sessions.AheadOfOthers(auth)); err != nil {
		return nil, err
	}
	s.Payments = payment.New(s.Client("payment"), func(ctx context.Context, order store.Order, status store.Status) {
		settle.Record(ctx, s.DB, order, status)
	})
	s.Payments.Postpone = func(ctx context.Context, order store.Order, delay time.Duration) {
		settle.Postpone(ctx, s.DB, order, max(delay, c.Reconcile.Lease))
	}
	s.Reconciler = &checkout.Reconciler{DB: s.DB, Payments: s.Payments, Config: c.Reconcile}
	s.API = api.API{
		DB:            s.DB,
		Sessions:      &sessions.SingleFlight{Cache: s.Users},
		Checkout:      checkout.SplitTx{DB: s.DB, Payments: s.Payments},
		Summaries:     &summary.Service{DB: s.DB, Admission: s.Summaries, Client: s.Client},
		ChargeTimeout: s.Dependencies.Of("payment").Timeout,
	}
	return s, nil
}
