package order

import (
	"time"

	"headroom/services/order/internal/checkout"
	"headroom/services/order/internal/payment"
	"headroom/services/order/internal/sessions"
	"headroom/services/order/internal/summary"
	"headroom/services/platform/dbpool"
	"headroom/services/platform/outbound"
)

// Parts is the service just before it starts. Only the exercises need it.
type Parts struct {
	// These can be changed. Each function returns the implementation that is in use.
	Checkout   func() checkout.Checkout
	Sessions   func() sessions.Finder
	Summaries  summary.Getter
	Reconciler *checkout.Reconciler

	// These are there to build a replacement from. DB and the clients are the reference's own types, so
	// they keep the settings that the service started with, but for the pool's size, faults and bulkheads.
	DB                                 *dbpool.Pool
	Payments                           payment.Provider
	Auth, Inventory, Shipping, Loyalty *outbound.Client
	SessionTTL                         time.Duration
}

// UseCheckout makes c the checkout, whatever the settings say.
func (p *Parts) UseCheckout(c checkout.Checkout) { p.Checkout = func() checkout.Checkout { return c } }
