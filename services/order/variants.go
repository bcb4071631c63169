package order

import (
	"sync/atomic"
	"time"

	"github.com/gin-gonic/gin"

	"headroom/services/labkit/fault"
	"headroom/services/labkit/liveconfig"
	"headroom/services/labkit/livegate"
	"headroom/services/labkit/livepool"
	"headroom/services/order/internal/broken"
	"headroom/services/order/internal/checkout"
	"headroom/services/order/internal/explain"
	"headroom/services/order/internal/handoff"
	"headroom/services/order/internal/receipt"
	"headroom/services/order/internal/service"
	"headroom/services/order/internal/sessions"
	"headroom/services/platform/gate"
)

// variants holds every implementation of each part, and picks by the live settings. The first of each
// is the default.
type variants struct {
	config     func() *Config
	checkouts  map[string]checkout.Checkout
	finders    atomic.Pointer[map[string]sessions.Finder]
	devices    map[string]receipt.Device
	handoffs   map[string]handoff.Handoff
	explainers map[string]explain.Explainer
}

func newVariants(live *liveconfig.Live[Config], gates *gate.Registry, db *livepool.Pool, shop *service.Service) *variants {
	threads, carriers, executor := livegate.New(gates.Add(nativeGate)), livegate.New(gates.Add(carriersGate)), livegate.New(gates.Add(executorGate))
	streams := livegate.New(gates.Add(explain.Gate))
	live.Watch(func(c Config) {
		streams.Configure(c.explanation.Streams)
		threads.Configure(c.receipt.Threads)
		carriers.Configure(c.receipt.Carriers)
		executor.Configure(c.executor)
	})
	latency := func() time.Duration { return live.Get().deviceLatency }
	native := func() error { return fault.BlockThread(latency()) }
	model := explain.Model{Client: shop.Clients["shipping"]}

	v := &variants{
		config: live.Get,
		checkouts: map[string]checkout.Checkout{
			"split_tx":          shop.API.Checkout,
			"one_tx":            broken.OneTx{DB: shop.DB, Payments: shop.Payments},
			"second_connection": broken.SecondConnection{DB: shop.DB, Payments: shop.Payments},
			"cancel_unknown":    broken.CancelUnknown{DB: shop.DB, Payments: shop.Payments},
			"retry_unkeyed":     broken.RetryUnkeyed{DB: shop.DB, Payments: shop.Payments},
			leakingMode:         leaking{db: db, payments: shop.Payments},
		},
		devices: map[string]receipt.Device{
			"native": receipt.Native{Threads: threads, Call: native},
			"parked": receipt.Parked{Latency: latency},
			"pinned": receipt.Pinned{Carriers: carriers, Call: native},
		},
		explainers: map[string]explain.Explainer{
			"released": explain.Released{DB: shop.DB, Model: model, Streams: streams},
			"held":     broken.Held{DB: shop.DB, Model: model},
		},
		handoffs: map[string]handoff.Handoff{
			"inline": handoff.Inline{},
			"wait":   handoff.Wait{Executor: executor},
			"detach": handoff.Detach{Executor: executor},
		},
	}
	v.followSessions(live, gates, shop.Users)
	return v
}

// followSessions builds the lookups again when the cache's settings change. The cached sessions are kept.
func (v *variants) followSessions(live *liveconfig.Live[Config], gates *gate.Registry, reference *sessions.Cache) {
	lock := gates.Add(sessionsGate)
	lock.SetLimit(1)
	var applied sessions.Config
	live.Watch(func(c Config) {
		if c.shop.Sessions == applied {
			return
		}
		applied = c.shop.Sessions
		cache := *reference
		cache.Config = applied
		cache.Entries.Resize(applied.Size)
		v.finders.Store(&map[string]sessions.Finder{
			"single_flight": &sessions.SingleFlight{Cache: &cache},
			"locked":        &broken.Locked{Cache: &cache, Meter: lock},
			"narrow":        broken.Narrow{Cache: &cache},
		})
	})
}

func (v *variants) checkout() checkout.Checkout  { return v.checkouts[v.config().checkoutMode] }
func (v *variants) sessions() sessions.Finder    { return (*v.finders.Load())[v.config().sessionsMode] }
func (v *variants) device() receipt.Device       { return v.devices[v.config().receipt.Mode] }
func (v *variants) explainer() explain.Explainer { return v.explainers[v.config().explanation.Mode] }
func (v *variants) handOff(c *gin.Context) error { return v.handoffs[v.config().handoffMode].Run(c) }

func (v *variants) mount(c *gin.Context) error {
	if model, ok := v.device().(receipt.Pinned); ok {
		return model.Mount(c.Request.Context())
	}
	return nil
}
