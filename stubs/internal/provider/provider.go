// Package provider is how every stub behaves: it has a latency, a finite capacity and an error rate,
// and it keeps working on a call whose client has left, as real providers do.
package provider

import (
	"context"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"headroom/services/labkit/livegate"
	"headroom/services/labkit/liveserver"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
	"headroom/services/platform/problem"
)

var capacityGate = gate.Spec{Name: "capacity", Kind: gate.Capacity}

// Gates lists the gates that every stub has.
func Gates() []gate.Spec { return slices.Concat(liveserver.Gates, []gate.Spec{capacityGate}) }

// Config is the settings that every stub has.
type Config struct {
	Server         liveserver.Config
	Latency        time.Duration
	LatencyP99     time.Duration
	Slots          int
	QueueLimit     int
	AbandonedLimit int
	ErrorRate      float64

	// seed differs from stub to stub, or those that are called together would all be slow together.
	seed uint64
}

// Declare declares the settings.
func (c *Config) Declare(d envconfig.Declarer, port int, latency time.Duration) {
	c.Server.Telemetry.TrustCallers = true // only our services call a stub, and they have a cap of their own
	c.Server.Declare(d, port)
	c.seed = uint64(port)
	d.Duration(&c.Latency, "latency", latency, 0, gate.MaxWait, "How long each call takes, once it has a slot. With latency_p99, it is the median.")
	d.Duration(&c.LatencyP99, "latency_p99", 0, 0, gate.MaxWait, "One call in 100 takes longer than this. Latencies are then log-normal, and at most 10 times this. While it is not above latency, or latency is 0s, every call takes latency.")
	d.Int(&c.Slots, "slots", 0, 0, gate.MaxLimit, "Calls worked on at once; the rest queue. 0 is unlimited.")
	d.Int(&c.QueueLimit, "queue_limit", 0, 0, gate.MaxLimit, "Most calls queued; the rest get a 503. 0 is unlimited.")
	d.Int(&c.AbandonedLimit, "abandoned_limit", 500, 0, gate.MaxLimit, "Most queued calls kept for clients that have left; more are dropped, so that a long overload does not fill memory. 0 is unlimited.")
	d.Float(&c.ErrorRate, "error_rate", 0, 0, 1, "Share of calls that take their time, do nothing and answer 500.")
}

// Provider does a stub's work at the pace that its settings allow.
type Provider struct {
	capacity  *livegate.Gate
	config    func() Config
	abandoned atomic.Int64
	tail      tail
}

// New returns a Provider that reports as the gate "capacity" and reads config for each call.
func New(gates *gate.Registry, config func() Config) *Provider {
	return &Provider{capacity: livegate.New(gates.Add(capacityGate)), config: config}
}

// Configure applies the capacity in c.
func (p *Provider) Configure(c Config) {
	p.capacity.Configure(gate.Config{Limit: c.Slots, Wait: gate.MaxWait, QueueLimit: c.QueueLimit})
}

// Do waits for a slot, does the work, and holds the slot until the latency has passed. The time that
// the work takes is part of the latency, so capacity is slots ÷ mean latency on any disk.
func (p *Provider) Do(ctx context.Context, work func() error) error {
	release, err := p.queue(ctx)
	if err != nil {
		return err
	}
	defer release()
	c := p.config()
	done := time.After(p.tail.draw(c))
	defer func() { <-done }()
	if Chance(c.ErrorRate) {
		return problem.New(http.StatusInternalServerError, "this call failed because of error_rate")
	}
	return work()
}

// queue keeps a call's place when its client leaves, unless too many such calls are queued already.
// Those that are kept are enough to occupy the provider, so dropping the rest rescues nobody.
func (p *Provider) queue(request context.Context) (release func(), _ error) {
	client := liveserver.Client(request) // a deadline that passes is not a client that leaves
	ctx, drop := context.WithCancel(context.WithoutCancel(request))
	defer drop()
	stop := context.AfterFunc(client, func() {
		defer p.abandoned.Add(-1)
		if n, limit := p.abandoned.Add(1), p.config().AbandonedLimit; limit > 0 && n > int64(limit) {
			drop()
		}
		<-ctx.Done()
	})
	defer stop()
	_, release, err := p.capacity.Acquire(ctx)
	return release, err
}

// Chance is true with the given probability.
func Chance(probability float64) bool { return rand.Float64() < probability }
