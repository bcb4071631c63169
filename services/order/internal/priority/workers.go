package priority

import (
	"context"
	"net/http"
	"sync/atomic"

	"go.opentelemetry.io/otel/metric"

	"headroom/services/labkit/livegate"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
)

// Config is the policy's settings.
type Config struct {
	Enabled  bool
	Reserved float64
}

// Declare declares the settings.
func (c *Config) Declare(d envconfig.Declarer) {
	d.Bool(&c.Enabled, "enabled", false,
		"When the workers are full, shed other requests before checkouts, and never shed /health or /ready. It needs a workers.limit above 0.")
	d.Float(&c.Reserved, "reserved", 0.25, 0, 1,
		"Share of the workers that only checkouts can take, rounded to the nearest worker. One is always left for other requests.")
}

// Workers implements liveserver.Workers. While the policy is off it treats all requests alike, and only counts them.
type Workers struct {
	gate   *livegate.Gate
	meter  *gate.Meter
	config func() Config
	counts counts

	queueLimit, highWaiting atomic.Int64
}

// New returns workers that report to meter, and registers their own metric with provider.
func New(meter *gate.Meter, provider metric.MeterProvider, config func() Config) (*Workers, error) {
	counts, err := newCounts(provider)
	return &Workers{gate: livegate.New(meter), meter: meter, config: config, counts: counts}, err
}

// Configure applies c and the policy's present settings. Turning the policy on or off keeps the same
// workers, so their limit holds throughout.
func (w *Workers) Configure(c gate.Config) {
	if policy := w.config(); policy.Enabled {
		c.Reserved = policy.Reserved
	}
	w.queueLimit.Store(int64(c.QueueLimit))
	w.gate.Configure(c)
}

// Take admits or sheds a request. A probe takes no worker while the policy is on.
func (w *Workers) Take(ctx context.Context, r *http.Request) (_ context.Context, release func(), err error) {
	priority := Of(r.Method, r.URL.Path)
	defer func() { w.counts[priority].add(err) }()
	switch {
	case priority == Low || !w.config().Enabled:
		return w.gate.Acquire(ctx)
	case priority == Probe:
		return ctx, func() {}, nil
	}
	return w.takeAny(ctx)
}

// takeAny can take a reserved worker. Browsing must not fill the queue for checkouts, so they have a
// queue limit of their own.
func (w *Workers) takeAny(ctx context.Context) (_ context.Context, release func(), _ error) {
	waiting := w.highWaiting.Add(1)
	defer w.highWaiting.Add(-1)
	if limit := w.queueLimit.Load(); limit > 0 && waiting > limit && w.gate.Limited() {
		return ctx, nil, w.meter.Refuse(gate.QueueFull)
	}
	return w.gate.AcquireWith(ctx, gate.Priority{UseReserved: true, SkipQueueLimit: true})
}
