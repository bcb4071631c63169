package order

import (
	"headroom/services/labkit/adaptive"
	"headroom/services/labkit/liveconfig"
	"headroom/services/platform/gate"
)

// adaptPayment replaces payment's bulkhead with an adaptive limit while payment.adaptive.enabled is on.
// Its watcher must come after the one that configures the clients.
func adaptPayment(live *liveconfig.Live[Config], gates *gate.Registry) {
	limit := adaptive.New("payment", gates)
	live.Watch(func(c Config) { limit.Configure(c.adaptive, c.shop.Dependency("payment").Bulkhead) })
}
