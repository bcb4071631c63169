package service

import (
	"headroom/services/order/internal/checkout"
	"headroom/services/order/internal/sessions"
	"headroom/services/order/internal/summary"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/outbound"
)

// Port is the default public port.
const Port = 8080

// dependencies lists the services that this one calls. A row gives one its settings, such as
// ORDER_PAYMENT_URL, and a client with a bulkhead, a breaker, a timeout and metrics of its own.
var dependencies = [...]struct {
	name, url string
	permits   int
	// readOnly makes a failed call safe to retry. A request never retries a charge: the reconciler
	// does, with the same key.
	readOnly bool
}{
	{name: "auth", url: "http://127.0.0.1:8081", permits: 32, readOnly: true},
	{name: "payment", url: "http://127.0.0.1:8083", permits: 40},
	{name: "inventory", url: "http://127.0.0.1:8084", permits: 40, readOnly: true},
	{name: "shipping", url: "http://127.0.0.1:8085", permits: 40, readOnly: true},
	{name: "loyalty", url: "http://127.0.0.1:8086", permits: 40, readOnly: true},
}

// index returns the row of a dependency. Names come from the code, so an unknown one is a bug.
func index(name string) int {
	for i, dependency := range dependencies {
		if dependency.name == name {
			return i
		}
	}
	panic("the table of dependencies has no row for " + name)
}

// Config is the settings of the shop's parts.
type Config struct {
	Reconcile    checkout.ReconcileConfig
	Sessions     sessions.Config
	Summary      summary.Config
	dependencies [len(dependencies)]outbound.Config
}

// Declare declares the settings.
func (c *Config) Declare(d envconfig.Declarer) {
	for i, dependency := range dependencies {
		declare := c.dependencies[i].Declare
		if dependency.readOnly {
			declare = c.dependencies[i].DeclareReads
		}
		declare(d.Under(dependency.name), dependency.url, dependency.permits)
	}
	d.Float(&c.dependencies[index("auth")].Bulkhead.Reserved, "auth.reserved", 0.2, 0, 1,
		"Share of auth's permits that only sessions seen before can take, so that unknown tokens cannot crowd them out.")
	c.Reconcile.Declare(d.Under("reconcile"))
	c.Sessions.Declare(d.Under("sessions"))
	c.Summary.Declare(d.Under("summary"))
}

// Dependencies returns the name of each row in the table of dependencies.
func Dependencies() (names []string) {
	for _, dependency := range dependencies {
		names = append(names, dependency.name)
	}
	return names
}

// Dependency returns the settings of a row in the table of dependencies.
func (c *Config) Dependency(name string) outbound.Config { return c.dependencies[index(name)] }
