package order

import (
	"headroom/services/labkit/adaptive"
	"headroom/services/labkit/liveclient"
	"headroom/services/labkit/liveconfig"
	"headroom/services/labkit/livegate"
	"headroom/services/order/internal/service"
	"headroom/services/order/internal/summary"
	"headroom/services/platform/dbpool"
	"headroom/services/platform/gate"
	"headroom/services/platform/outbound"
)

// liveResources is service.NewResources with limits that follow the settings. Every client is also
// behind the gate outbound, and payment's has the adaptive limit.
func liveResources(live *liveconfig.Live[Config], db dbpool.DB, gates *gate.Registry) (service.Resources, map[string]*liveclient.Client, error) {
	shared, summaries := livegate.New(gates.Add(outboundGate)), livegate.New(gates.Add(summary.Gate))
	adaptiveLimit := adaptive.New(gates.Add(outbound.Gate("payment")))

	resources := service.Resources{DB: db, Clients: outbound.Clients{}, Dependencies: live.Get().dependencies, Summaries: summaries}
	clients := map[string]*liveclient.Client{}
	for name, config := range resources.Dependencies {
		var wraps []func(*outbound.Client)
		if name == "payment" {
			wraps = append(wraps, adaptiveLimit.Wrap)
		}
		client, err := liveclient.New(name, *config, gates, append(wraps, liveclient.Behind(shared))...)
		if err != nil {
			return service.Resources{}, nil, err
		}
		resources.Clients[name], clients[name] = client, client
	}

	live.Watch(func(c Config) {
		shared.Configure(c.outbound)
		for name, client := range clients {
			client.Configure(c.dependencies.Of(name))
		}
		adaptiveLimit.Configure(c.adaptive, c.dependencies.Of("payment").Bulkhead)
		if c.admitSummaries {
			summaries.Configure(c.shop.Summary.Admission(c.dependencies.Of))
		} else {
			summaries.Configure(gate.Config{})
		}
	})
	return resources, clients, nil
}
