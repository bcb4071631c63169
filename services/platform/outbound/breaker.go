package outbound

import (
	"cmp"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/failsafe-go/failsafe-go/circuitbreaker"
	"go.opentelemetry.io/otel/metric"

	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
)

// BreakerConfig says when to stop calling a dependency that keeps failing.
type BreakerConfig struct {
	Enabled     bool
	FailureRate float64
	MinCalls    int
	Window      time.Duration
	Delay       time.Duration
}

func (c *BreakerConfig) declare(d envconfig.Declarer) {
	d.Bool(&c.Enabled, "enabled", true, "Refuse calls at once while the dependency keeps failing.")
	d.Float(&c.FailureRate, "failure_rate", 0.5, 0.01, 1, "Share of failed calls in the window that opens the breaker.")
	d.Int(&c.MinCalls, "min_calls", 20, 1, 10_000, "The breaker stays closed until its window has this many calls.")
	d.Duration(&c.Window, "window", 3*time.Second, 100*time.Millisecond, gate.MaxWait, "The length of the window in which the breaker counts calls.")
	d.Duration(&c.Delay, "delay", 2*time.Second, time.Millisecond, gate.MaxWait, "How long the breaker stays open before it tries a call again.")
}

func (c BreakerConfig) withDefaults() BreakerConfig {
	c.FailureRate = cmp.Or(min(max(c.FailureRate, 0), 1), defaults.Breaker.FailureRate)
	c.MinCalls = cmp.Or(max(c.MinCalls, 0), defaults.Breaker.MinCalls)
	c.Window = cmp.Or(max(c.Window.Truncate(time.Millisecond), 0), defaults.Breaker.Window)
	c.Delay = cmp.Or(max(c.Delay, 0), defaults.Breaker.Delay)
	return c
}

// Breaker refuses calls while a dependency keeps failing. Calls with Priority.OwnBreaker pass a
// circuit of their own, so that the failures of the others cannot get them shed.
type Breaker struct {
	common, own *circuit
	gauge       metric.Registration
}

// NewBreaker returns a closed breaker, whose refusals count as rejections of meter.
func NewBreaker(name string, c BreakerConfig, meter *gate.Meter) (_ *Breaker, err error) {
	c = c.withDefaults()
	b := &Breaker{common: newCircuit(name, c, meter), own: newCircuit(name, c, meter)}
	b.gauge, err = b.report(name)
	return b, err
}

// Unregister takes the breaker's state out of the metrics, for when another breaker has taken its place.
func (b *Breaker) Unregister() error { return b.gauge.Unregister() }

func (b *Breaker) circuitFor(p Priority) *circuit {
	if p.OwnBreaker {
		return b.own
	}
	return b.common
}

// circuit drives failsafe's circuit breaker by hand. Its executor counts every call as a success or
// a failure, but a caller who left is neither, and a permit may never be used at all.
type circuit struct {
	circuitbreaker.CircuitBreaker[any]
	enabled bool
	meter   *gate.Meter
	probing atomic.Bool
}

func newCircuit(name string, c BreakerConfig, meter *gate.Meter) *circuit {
	builder := circuitbreaker.NewBuilder[any]().
		WithFailureRateThreshold(c.FailureRate, uint(c.MinCalls), c.Window).
		WithDelay(c.Delay).
		WithSuccessThreshold(1).
		OnStateChanged(func(e circuitbreaker.StateChangedEvent) {
			slog.Warn("breaker changed state", "resource", name, "from", e.OldState.String(), "to", e.NewState.String())
		})
	return &circuit{CircuitBreaker: builder.Build(), enabled: c.Enabled, meter: meter}
}

// allow lets every call through a closed circuit. Once an open one has waited its delay, it lets
// through one probe at a time, which must be ended with endProbe.
func (c *circuit) allow() (probe bool, err error) {
	if c.IsClosed() {
		return false, nil
	}
	if c.RemainingDelay() > 0 || !c.probing.CompareAndSwap(false, true) {
		return false, c.meter.Refuse(gate.BreakerOpen)
	}
	if c.IsOpen() && c.RemainingDelay() == 0 {
		c.HalfOpen()
	}
	return true, nil
}

func (c *circuit) endProbe() { c.probing.Store(false) }

func (c *circuit) record(outcome Outcome, probe bool) {
	// A call that began before the breaker opened must not be taken for the probe.
	if !c.enabled || !probe && !c.IsClosed() {
		return
	}
	switch outcome {
	case Answered:
		c.RecordSuccess()
	case Shed, Failed, TimedOut:
		c.RecordFailure()
	case PastDeadline, CallerLeft:
	}
}
