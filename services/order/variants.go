package order

import (
	"time"

	"github.com/gin-gonic/gin"

	"headroom/services/labkit/fault"
	"headroom/services/labkit/liveconfig"
	"headroom/services/labkit/livepool"
	"headroom/services/order/internal/broken"
	"headroom/services/order/internal/checkout"
	"headroom/services/order/internal/handoff"
	"headroom/services/order/internal/receipt"
	"headroom/services/order/internal/service"
	"headroom/services/order/internal/sessions"
	"headroom/services/platform/gate"
)

// variants holds every implementation of each part, and picks by the live settings. The first of each
// is the default.
type variants struct {
	config    func() *Config
	checkouts map[string]checkout.Checkout
	finders   map[string]sessions.Finder
	devices   map[string]receipt.Device
	handoffs  map[string]handoff.Handoff
}

func newVariants(live *liveconfig.Live[Config], gates *gate.Registry, db *livepool.Pool, shop *service.Service) variants {
	threads, carriers, executor := gates.GateFor(nativeGate), gates.GateFor(carriersGate), gates.GateFor(executorGate)
	lock := gates.MeterFor(sessionsGate)
	lock.SetLimit(1)
	live.Watch(func(c Config) {
		threads.Configure(c.receipt.Threads)
		carriers.Configure(c.receipt.Carriers)
		executor.Configure(c.executor)
	})
	latency := func() time.Duration { return live.Get().deviceLatency }
	native := func() error { return fault.BlockThread(latency()) }

	return variants{
		config: live.Get,
		checkouts: map[string]checkout.Checkout{
			"split_tx":          shop.API.Checkout,
			"one_tx":            broken.OneTx{DB: db, Payments: shop.Payments},
			"second_connection": broken.SecondConnection{DB: db, Payments: shop.Payments},
			"cancel_unknown":    broken.CancelUnknown{DB: db, Payments: shop.Payments},
			"retry_unkeyed":     broken.RetryUnkeyed{DB: db, Payments: shop.Payments},
		},
		finders: map[string]sessions.Finder{
			"single_flight": shop.API.Sessions,
			"locked":        &broken.Locked{Cache: shop.Users, Meter: lock},
			"narrow":        broken.Narrow{Cache: shop.Users},
		},
		devices: map[string]receipt.Device{
			"native": receipt.Native{Threads: threads, Call: native},
			"parked": receipt.Parked{Latency: latency},
			"pinned": receipt.Pinned{Carriers: carriers, Call: native},
		},
		handoffs: map[string]handoff.Handoff{
			"inline": handoff.Inline{},
			"wait":   handoff.Wait{Executor: executor},
			"detach": handoff.Detach{Executor: executor},
		},
	}
}

func (v variants) checkout() checkout.Checkout  { return v.checkouts[v.config().checkoutMode] }
func (v variants) sessions() sessions.Finder    { return v.finders[v.config().sessionsMode] }
func (v variants) device() receipt.Device       { return v.devices[v.config().receipt.Mode] }
func (v variants) handOff(c *gin.Context) error { return v.handoffs[v.config().handoffMode].Run(c) }

// admission lets every summary in while summary.admission is off.
func (v variants) admission(reference func(service.Config) gate.Config) func(service.Config) gate.Config {
	return func(c service.Config) gate.Config {
		if !v.config().admitSummaries {
			return c.Summary.Queue
		}
		return reference(c)
	}
}

func (v variants) mount(c *gin.Context) error {
	if model, ok := v.device().(receipt.Pinned); ok {
		return model.Mount(c.Request.Context())
	}
	return nil
}
