package outbound

import (
	"cmp"
	"time"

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
	d.Int(&c.MinCalls, "min_calls", 20, 1, 10_000, "Calls that the window needs before its share of failures counts. With fewer, the breaker opens when min_calls × failure_rate calls fail in a row, over a whole window or longer.")
	d.Duration(&c.Window, "window", 3*time.Second, 100*time.Millisecond, gate.MaxWait, "The length of the window in which the breaker counts calls.")
	d.Duration(&c.Delay, "delay", 2*time.Second, time.Millisecond, gate.MaxWait, "How long the breaker stays open before it tries a call again, unless Retry-After asks for longer.")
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
