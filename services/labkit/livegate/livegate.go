// Package livegate is a gate whose settings can change while it is in use.
package livegate

import (
	"context"
	"sync/atomic"

	"headroom/services/platform/gate"
)

// Gate sends each arrival to a gate.Gate that has the latest settings. They all report to one meter,
// so one that is draining still shows.
type Gate struct {
	meter   *gate.Meter
	config  gate.Config
	current atomic.Pointer[gate.Gate]
}

// New returns a gate that is unlimited until it is configured.
func New(meter *gate.Meter) *Gate {
	g := &Gate{meter: meter}
	g.current.Store(gate.New(meter, g.config))
	return g
}

// Configure applies c to later arrivals. A bulkhead cannot be resized, so a new limit gets a new
// one: holders and waiters finish on the old, and until they do more than Limit may be in use.
// Calls must not overlap.
func (g *Gate) Configure(c gate.Config) {
	if c == g.config {
		return
	}
	old, next := g.current.Load(), gate.New(g.meter, c)
	if c.Limit == g.config.Limit {
		next.Permits = old.Permits
		if c.Reserved == g.config.Reserved {
			next.Unreserved = old.Unreserved
		}
	}
	g.config = c
	g.current.Store(next)
}

// Limited reports whether the gate has a limit.
func (g *Gate) Limited() bool { return g.current.Load().Limited() }

// Acquire implements gate.Limiter.
func (g *Gate) Acquire(ctx context.Context) (_ context.Context, release func(), _ error) {
	return g.current.Load().Acquire(ctx)
}

// AcquireWith implements outbound.Bulkhead.
func (g *Gate) AcquireWith(ctx context.Context, p gate.Priority) (_ context.Context, release func(), _ error) {
	return g.current.Load().AcquireWith(ctx, p)
}
