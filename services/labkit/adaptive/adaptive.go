// Package adaptive puts failsafe-go's adaptive limiter in place of a dependency's bulkhead. The limit
// falls while permits are held for longer than usual, and rises again when they are not.
//
// The time is all that it learns from. A dependency that answers overload with a quick 503 does not
// lower the limit, and anything else that is slow while the permit is held does.
package adaptive

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/failsafe-go/failsafe-go/adaptivelimiter"

	"headroom/services/platform/gate"
	"headroom/services/platform/outbound"
)

type limiter = adaptivelimiter.AdaptiveLimiter[any]

// Limit is the adaptive limit of one dependency. It starts switched off.
type Limit struct {
	dependency string
	meter      *gate.Meter

	mu      sync.Mutex // also keeps an older limit from being reported after a newer one
	config  Config
	permits int
	current limiter // nil while switched off

	calls atomic.Int64 // that could be measured, since the limiter was built
}

// New returns the Limit of the outbound.Client with this name.
func New(dependency string, gates *gate.Registry) *Limit {
	return &Limit{dependency: dependency, meter: gates.Meter(dependency)}
}

// Configure applies c to later arrivals, with the wait and the queue limit of the bulkhead. Call it
// after each Configure of the client, which reports the bulkhead's own limit.
//
// A change to c or to the bulkhead's permits starts a new limiter, which has learned nothing. Holders
// and waiters finish where they began, and until they do more than the limit may be in use.
func (l *Limit) Configure(c Config, bulkhead gate.Config) {
	l.mu.Lock()
	defer l.mu.Unlock()
	changed := c != l.config || bulkhead.Limit != l.permits
	l.config, l.permits = c, bulkhead.Limit
	if !c.Enabled {
		l.current = nil
		l.meter.SetPolicy(nil)
		l.meter.SetLimit(bulkhead.Limit)
		return
	}
	if changed {
		l.current = c.build(bulkhead.Limit)
		l.calls.Store(0)
	}
	l.meter.SetPolicy(l.policy(l.current, bulkhead, int64(c.WarmUpCalls)))
	l.meter.SetLimit(l.current.Limit())
}

func (l *Limit) policy(permits limiter, queue gate.Config, warmUp int64) gate.Policy {
	return func(ctx context.Context, slot *gate.Slot, patience time.Duration) (context.Context, error) {
		permit, err := take(ctx, slot, permits, queue, patience)
		if err != nil {
			return ctx, err
		}
		var measured atomic.Bool // stays false if no call is made, as when the breaker is open
		ctx = outbound.Observe(ctx, l.dependency, func(outcome outbound.Outcome, status int) {
			measured.Store(showsLoad(outcome, status))
		})
		return slot.Admit(ctx, func() {
			if measured.Load() && l.calls.Add(1) > warmUp {
				permit.Record()
			} else {
				permit.Drop()
			}
			l.report()
		}), nil
	}
}

// take waits as gate.Gate.AcquireWithin does: a caller with patience joins even a full queue.
func take(ctx context.Context, slot *gate.Slot, permits limiter, queue gate.Config, patience time.Duration) (adaptivelimiter.Permit, error) {
	if permit, ok := permits.TryAcquirePermit(); ok {
		return permit, nil
	}
	if patience > 0 {
		queue = gate.Config{Wait: max(queue.Wait, patience)}
	}
	if queue.Wait <= 0 {
		return nil, slot.Reject(ctx, gate.WaitExceeded)
	}
	if err := slot.Queue(queue.QueueLimit); err != nil {
		return nil, err
	}
	permit, err := permits.AcquirePermitWithMaxWait(ctx, queue.Wait)
	switch {
	case errors.Is(err, adaptivelimiter.ErrExceeded):
		return nil, slot.Reject(ctx, gate.WaitExceeded)
	case err != nil:
		return nil, slot.Abandon(ctx, err)
	}
	return permit, nil
}

// showsLoad reports whether the time of a call says how busy the dependency is. Errors and refusals
// are often quick, and would raise the limit. A timeout counts: it is slower than any answer, and
// without it the limit would not fall when every call times out.
func showsLoad(outcome outbound.Outcome, status int) bool {
	return outcome == outbound.TimedOut || outcome == outbound.Answered && status != http.StatusTooManyRequests
}

func (l *Limit) report() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current != nil {
		l.meter.SetLimit(l.current.Limit())
	}
}
