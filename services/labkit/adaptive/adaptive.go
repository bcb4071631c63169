// Package adaptive puts failsafe-go's adaptive limiter in place of a dependency's bulkhead. The limit
// falls while permits are held for longer than usual, and rises again when they are not.
//
// The time is all that it learns from. A dependency that answers overload with a quick 503 does not
// lower the limit, and anything else that is slow while the permit is held does.
package adaptive

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/failsafe-go/failsafe-go/adaptivelimiter"

	"headroom/services/platform/gate"
	"headroom/services/platform/outbound"
)

// Limit is the adaptive limit of one dependency. It starts switched off.
type Limit struct {
	outbound.Bulkhead // the fixed one, which admits the calls while the limit is switched off
	meter             *gate.Meter

	mu      sync.Mutex // also keeps an older limit from being reported after a newer one
	config  Config
	queue   gate.Config
	current *limiter // nil while switched off
}

type limiter struct {
	adaptivelimiter.AdaptiveLimiter[any]
	warmUp atomic.Int64 // the calls that are still to be left out
}

// New returns a Limit that reports to the meter of the dependency's bulkhead.
func New(meter *gate.Meter) *Limit { return &Limit{meter: meter} }

// Wrap puts the limit in place of the client's bulkhead, and has its transport say how each call ended.
func (l *Limit) Wrap(client *outbound.Client) {
	l.Bulkhead, client.Bulkhead = client.Bulkhead, l
	client.HTTP.Transport = measuring{client.HTTP.Transport}
}

// Configure applies c to later arrivals, with the wait and the queue limit of the bulkhead. Call it
// after each change to the bulkhead, which reports its own limit.
//
// A change to c or to the bulkhead's permits starts a new limiter, which has learned nothing. Holders
// and waiters finish where they began, and until they do more than the limit may be in use.
func (l *Limit) Configure(c Config, bulkhead gate.Config) {
	l.mu.Lock()
	defer l.mu.Unlock()
	changed := c != l.config || bulkhead.Limit != l.queue.Limit
	l.config, l.queue = c, bulkhead
	if !c.Enabled {
		l.current = nil
		l.meter.SetLimit(bulkhead.Limit)
		return
	}
	if changed {
		l.current = &limiter{AdaptiveLimiter: c.build(bulkhead.Limit)}
		l.current.warmUp.Store(int64(c.WarmUpCalls))
	}
	l.meter.SetLimit(l.current.Limit())
}

// AcquireWith implements outbound.Bulkhead.
func (l *Limit) AcquireWith(ctx context.Context, p gate.Priority) (_ context.Context, release func(), _ error) {
	l.mu.Lock()
	permits, queue := l.current, l.queue
	l.mu.Unlock()
	if permits == nil {
		return l.Bulkhead.AcquireWith(ctx, p)
	}

	slot := l.meter.Arrive(ctx)
	wait, queueLimit := p.Queue(queue)
	permit, err := permits.take(ctx, slot, wait, queueLimit)
	if err != nil {
		return ctx, nil, err
	}
	ctx, showsLoad := measure(ctx)
	return slot.Admit(ctx, func() {
		if showsLoad.Load() && permits.warmUp.Add(-1) < 0 {
			permit.Record()
		} else {
			permit.Drop()
		}
		l.report()
	}), slot.Release, nil
}

func (l *limiter) take(ctx context.Context, slot *gate.Slot, wait time.Duration, queueLimit int) (adaptivelimiter.Permit, error) {
	if err := ctx.Err(); err != nil {
		return nil, slot.Abandon(ctx, err)
	}
	if permit, ok := l.TryAcquirePermit(); ok {
		return permit, nil
	}
	if wait <= 0 {
		return nil, slot.Reject(ctx, gate.WaitExceeded)
	}
	if err := slot.Queue(queueLimit); err != nil {
		return nil, err
	}
	permit, err := l.AcquirePermitWithMaxWait(ctx, wait)
	switch {
	case errors.Is(err, adaptivelimiter.ErrExceeded):
		return nil, slot.Reject(ctx, gate.WaitExceeded)
	case err != nil:
		return nil, slot.Abandon(ctx, err)
	}
	return permit, nil
}

func (l *Limit) report() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current != nil {
		l.meter.SetLimit(l.current.Limit())
	}
}
