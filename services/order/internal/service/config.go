package service

import (
	"headroom/services/order/internal/checkout"
	"headroom/services/order/internal/sessions"
	"headroom/services/order/internal/summary"
	"headroom/services/platform/envconfig"
)

// Port is the default public port.
const Port = 8080

// Config is the settings of the shop's parts.
type Config struct {
	Reconcile checkout.ReconcileConfig
	Sessions  sessions.Config
	Summary   summary.Config
}

// Declare declares the settings.
func (c *Config) Declare(d envconfig.Declarer) {
	c.Reconcile.Declare(d.Under("reconcile"))
	c.Sessions.Declare(d.Under("sessions"))
	c.Summary.Declare(d.Under("summary"))
}
