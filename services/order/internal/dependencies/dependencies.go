// Package dependencies lists the services that this one calls. It imports only the platform, so it
// stays when the rest of the shop is replaced.
package dependencies

import (
	"headroom/services/platform/envconfig"
	"headroom/services/platform/outbound"
)

// Table gives each row its settings, such as ORDER_PAYMENT_URL, and a client with a bulkhead, a
// breaker, a timeout and metrics of its own.
var Table = outbound.Table{
	{Name: "auth", URL: "http://127.0.0.1:8081", Permits: 32, ReadOnly: true, Declare: declareReserved},
	// A request never retries a charge: the reconciler does, with the same key.
	{Name: "payment", URL: "http://127.0.0.1:8083", Permits: 40},
	{Name: "inventory", URL: "http://127.0.0.1:8084", Permits: 40, ReadOnly: true},
	{Name: "shipping", URL: "http://127.0.0.1:8085", Permits: 40, ReadOnly: true},
	{Name: "loyalty", URL: "http://127.0.0.1:8086", Permits: 40, ReadOnly: true},
}

func declareReserved(c *outbound.Config, d envconfig.Declarer) {
	d.Float(&c.Bulkhead.Reserved, "reserved", 0.2, 0, 1,
		"Share of auth's permits that only sessions seen before can take, so that unknown tokens cannot crowd them out.")
}
