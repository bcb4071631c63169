// Package adaptivelimit limits the calls in flight to a dependency whose capacity changes. The limit
// falls while calls take longer than usual, and rises again when they do not.
//
// Do not use it if you know the capacity, if the calls differ much in cost, or if the dependency
// answers overload with quick errors: it learns only from time. Its early calls set the usual time.
package adaptivelimit

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/failsafe-go/failsafe-go/adaptivelimiter"
)

const (
	window      = 50 * time.Millisecond // Below 100, the limit moves by one in each window.
	warmUpCalls = 200                   // They wait for new connections, so they are not measured.
)

// Limiter guards one dependency, and is shared by all its callers.
type Limiter struct {
	permits       adaptivelimiter.AdaptiveLimiter[any]
	wait, timeout time.Duration
	calls         atomic.Int64
}

// New takes the lowest, first and highest limit, which must be in that order, the longest wait for
// a permit, and the timeout of one call. The windows suit about 100 calls a second. Choose a lowest
// limit that you can live with: a dependency that is slower for another reason also lowers the limit.
func New(lowest, first, highest uint, wait, timeout time.Duration) *Limiter {
	permits := adaptivelimiter.NewBuilder[any]().
		WithLimits(lowest, highest, first).
		WithRecentWindow(window, window, 5).
		WithBaselineWindow(10_000). // With a short memory, slow calls soon look usual.
		WithCorrelationWindow(1).   // Off. In windows this short, it cuts the limit too far.
		WithMaxLimitFunc(ceiling).
		Build()
	return &Limiter{permits: permits, wait: wait, timeout: timeout}
}

// ceiling keeps the limit near the calls in flight, so that the way down is short. It always leaves
// room for one more call, or a small limit could never rise.
func ceiling(inFlight int) float64 {
	return max(1.2*float64(inFlight), float64(inFlight+1))
}

// Limit returns the limit now. Export it as a metric.
func (l *Limiter) Limit() int { return l.permits.Limit() }

// Do runs call under a permit, or returns failsafe-go's adaptivelimiter.ErrExceeded with nothing sent.
// The call must return when its context ends, and must return an error for a 429 or a 5xx.
// It runs to its own timeout even if the caller leaves, because the dependency works on.
func (l *Limiter) Do(ctx context.Context, call func(context.Context) error) error {
	permit, err := l.permits.AcquirePermitWithMaxWait(ctx, l.wait)
	if err != nil {
		return err
	}
	release := permit.Drop // A quick error or a panic must not look like a fast call.
	defer func() { release() }()
	if err := ctx.Err(); err != nil { // A caller who has left can still be given a permit.
		return err
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), l.timeout)
	defer cancel()
	err = call(ctx)
	timedOut := ctx.Err() != nil // That counts as a slow call.
	if (err == nil || timedOut) && l.calls.Add(1) > warmUpCalls {
		release = permit.Record
	}
	return err
}
