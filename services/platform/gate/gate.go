// Package gate bounds and measures anything scarce. A gate has slots, a queue, and a time for which
// each slot is held, so its throughput is at most slots ÷ hold time.
//
// A Gate is a failsafe-go bulkhead with a bound on its queue and a Meter. A resource that does its
// own limiting, such as a connection pool, uses a Meter alone and reports the same metrics.
package gate

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/failsafe-go/failsafe-go/bulkhead"

	"headroom/services/platform/envconfig"
)

// MaxLimit and MaxWait bound what a setting may ask of a gate.
const (
	MaxLimit = 100_000
	MaxWait  = 10 * time.Minute
)

// Config sizes a gate. A negative value counts as 0.
type Config struct {
	Limit      int           // slots; 0 is unlimited
	Wait       time.Duration // longest wait for a slot; 0 sheds at once
	QueueLimit int           // most waiters; 0 is unlimited
	// Reserved is the share of the slots that only a caller with Priority.UseReserved can take, rounded
	// to the nearest slot. One slot is always left for the others.
	Reserved float64
}

// DeclareQueue declares the wait and the queue limit. The owner of the gate names its slots.
func (c *Config) DeclareQueue(d envconfig.Declarer, wait time.Duration) {
	d.Duration(&c.Wait, "wait", wait, 0, MaxWait, "How long a request may wait for a slot before it gets a 503. 0s means no waiting.")
	d.Int(&c.QueueLimit, "queue_limit", 1000, 0, MaxLimit, "The most requests that may wait for a slot. 0 is unlimited.")
}

// Priority is for work that must not be shed with the crowd. The zero value is an ordinary caller.
type Priority struct {
	// UseReserved lets the caller take a reserved slot.
	UseReserved bool
	// SkipQueueLimit lets the caller join a full queue. The number of such callers needs a bound of its own.
	SkipQueueLimit bool
	// MinWait is how long the caller waits, if that is longer than the gate's own wait.
	MinWait time.Duration
}

// Limiter is what code that takes a slot needs of a Gate.
type Limiter interface {
	Acquire(ctx context.Context) (_ context.Context, release func(), _ error)
}

// Gate admits a limited number of holders, first come first served. Do not change one that is in use.
type Gate struct {
	// Permits has one permit for each slot. It is nil if the gate is unlimited.
	Permits bulkhead.Bulkhead[any]
	// Unreserved has one for each slot that is not reserved, and an ordinary caller needs both
	// permits. It is nil if no slot is reserved.
	Unreserved bulkhead.Bulkhead[any]

	config Config
	meter  *Meter
}

// New returns a gate that reports to meter.
func New(meter *Meter, c Config) *Gate {
	g := &Gate{config: c, meter: meter}
	meter.SetLimit(max(c.Limit, 0))
	if c.Limit <= 0 {
		return g
	}
	g.Permits = bulkhead.New[any](uint(c.Limit))
	if reserved := min(int(math.Round(c.Reserved*float64(c.Limit))), c.Limit-1); reserved > 0 {
		g.Unreserved = bulkhead.New[any](uint(c.Limit - reserved))
	}
	return g
}

// Limited reports whether the gate has a limit.
func (g *Gate) Limited() bool { return g.Permits != nil }

// Acquire takes a slot, which the caller must release. A second release does nothing, so it can be
// both deferred and called early. Work done under the returned context counts as done while holding
// the slot. The error is a *Rejection, or context.Canceled if the caller left.
func (g *Gate) Acquire(ctx context.Context) (_ context.Context, release func(), _ error) {
	return g.AcquireWith(ctx, Priority{})
}

// AcquireWith is Acquire for a caller with priority.
func (g *Gate) AcquireWith(ctx context.Context, p Priority) (_ context.Context, release func(), _ error) {
	slot := g.meter.Arrive(ctx)
	if err := ctx.Err(); err != nil {
		return ctx, nil, slot.Abandon(ctx, err)
	}
	if !g.Limited() {
		return slot.Admit(ctx, nil), slot.Release, nil
	}
	wait, queueLimit := p.Queue(g.config)
	if p.UseReserved || g.Unreserved == nil {
		if err := slot.take(ctx, g.Permits, wait, queueLimit); err != nil {
			return ctx, nil, err
		}
		return slot.Admit(ctx, g.Permits.ReleasePermit), slot.Release, nil
	}

	if err := slot.take(ctx, g.Unreserved, wait, queueLimit); err != nil {
		return ctx, nil, err
	}
	if err := slot.take(ctx, g.Permits, wait-time.Since(slot.arrived), queueLimit); err != nil {
		g.Unreserved.ReleasePermit()
		return ctx, nil, err
	}
	freeBoth := func() {
		g.Permits.ReleasePermit()
		g.Unreserved.ReleasePermit()
	}
	return slot.Admit(ctx, freeBoth), slot.Release, nil
}

// Queue returns the wait and the queue limit that apply to the caller at a gate with the config c.
func (p Priority) Queue(c Config) (wait time.Duration, queueLimit int) {
	if p.SkipQueueLimit {
		c.QueueLimit = 0
	}
	return max(c.Wait, p.MinWait), c.QueueLimit
}

// take gets a permit here and not through failsafe's executor, which leaks it on a panic.
func (s *Slot) take(ctx context.Context, permits bulkhead.Bulkhead[any], wait time.Duration, queueLimit int) error {
	if permits.TryAcquirePermit() {
		return nil
	}
	if wait <= 0 {
		return s.Reject(ctx, WaitExceeded)
	}
	if !s.queued {
		if err := s.Queue(queueLimit); err != nil {
			return err
		}
	}
	err := permits.AcquirePermitWithMaxWait(ctx, wait)
	if errors.Is(err, bulkhead.ErrFull) {
		return s.Reject(ctx, WaitExceeded)
	}
	if err != nil {
		return s.Abandon(ctx, err)
	}
	return nil
}
