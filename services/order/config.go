package order

import (
	"slices"
	"time"

	"headroom/services/labkit/adaptive"
	"headroom/services/labkit/livepool"
	"headroom/services/labkit/liveserver"
	"headroom/services/order/internal/dependencies"
	"headroom/services/order/internal/explain"
	"headroom/services/order/internal/priority"
	"headroom/services/order/internal/receipt"
	"headroom/services/order/internal/service"
	"headroom/services/order/internal/summary"
	"headroom/services/platform/dbpool"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
	"headroom/services/platform/outbound"
)

// Port is the default public port.
const Port = service.Port

// The gates that the reference does not have.
var (
	outboundGate = gate.Spec{Name: "outbound", Kind: gate.Shared}
	executorGate = gate.Spec{Name: "executor", Kind: gate.Executor}
	sessionsGate = gate.Spec{Name: "sessions", Kind: gate.Lock}
	nativeGate   = gate.Spec{Name: "native", Kind: gate.Threads}
	carriersGate = gate.Spec{Name: "carriers", Kind: gate.Threads}
)

// Gates lists the service's gates.
func Gates() []gate.Spec {
	gates := slices.Concat(liveserver.Gates, []gate.Spec{dbpool.Config{}.Gate()})
	for _, row := range dependencies.Table {
		gates = append(gates, outbound.Gate(row.Name))
	}
	return append(gates, summary.Gate, explain.Gate, outboundGate, executorGate, sessionsGate, nativeGate, carriersGate)
}

// Config is the service's settings: the reference's, and those that choose a variant or inject a
// fault. With nothing set, it behaves as the reference does.
type Config struct {
	server       liveserver.Config
	pool         livepool.Config
	dependencies outbound.Configs
	shop         service.Config

	checkoutMode, sessionsMode, handoffMode string
	reconcile, admitSummaries               bool
	receipt                                 receipt.Config
	explanation                             explain.Config
	priority                                priority.Config
	deviceLatency                           time.Duration
	executor, outbound                      gate.Config
	adaptive                                adaptive.Config
}

// Declare declares the settings.
func (c *Config) Declare(d envconfig.Declarer) {
	c.server.Declare(d, Port)
	c.pool.Declare(d)
	c.dependencies = dependencies.Table.Declare(d)
	c.shop.Declare(d)

	d.Choice(&c.checkoutMode, "checkout.mode", []string{"split_tx", "one_tx", "second_connection", "cancel_unknown", "retry_unkeyed", leakingMode},
		"How checkout is done. All but split_tx are broken on purpose.")
	d.Bool(&c.reconcile, "reconcile.enabled", true, "Finish pending orders. Without it, a crash or a lost reply leaves them for ever.")
	d.Choice(&c.sessionsMode, "sessions.mode", []string{"single_flight", "locked", "narrow"},
		"How callers share the cache. locked and narrow are broken on purpose: locked makes every caller wait for one call to auth, and narrow repeats the same call.")
	d.Bool(&c.admitSummaries, "summary.admission", true, "Run only as many summaries at once as the smallest of their three bulkheads has permits.")
	c.adaptive.Declare(d.Under("payment.adaptive"))
	c.priority.Declare(d.Under("priority"))
	c.explanation.Declare(d.Under("explanation"))
	c.receipt.Declare(d.Under("receipt"))
	d.Duration(&c.deviceLatency, "fault.device_latency", 20*time.Millisecond, 0, time.Minute, "Time that the device behind receipts takes.")

	d.Choice(&c.handoffMode, "handoff.mode", []string{"inline", "wait", "detach"},
		"Where checkouts and summaries run. wait and detach are broken on purpose: they model a second thread pool.")
	d.Int(&c.executor.Limit, "executor.limit", 8, 1, gate.MaxLimit, "Threads of that second pool.")
	c.executor.DeclareQueue(d.Under("executor"), 30*time.Second)

	d.Int(&c.outbound.Limit, "outbound.permits", 0, 0, gate.MaxLimit,
		"One limit on the calls to all dependencies together. A slow one can take all of it. 0 is unlimited.")
	c.outbound.DeclareQueue(d.Under("outbound"), 75*time.Millisecond)
}
