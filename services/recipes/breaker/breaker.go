// Package breaker gives each call a timeout, and stops calling a dependency that mostly fails.
// The timeout turns a hang into a failure that the breaker can count.
//
// Do not use it for a dependency that is only busy, which needs a bulkhead, or for one with too
// little traffic to judge. A write that times out may have happened: see the recipe shorttx.
package breaker

import (
	"context"
	"time"

	"github.com/failsafe-go/failsafe-go/circuitbreaker"
)

// Breaker guards one dependency, and is shared by all its callers.
type Breaker struct {
	circuit circuitbreaker.CircuitBreaker[any]
	timeout time.Duration
}

// New returns a breaker that opens when half of at least 20 calls fail in 10 s. After the delay
// it lets one call through, and closes if that succeeds. The delay is at least the timeout, or
// the late end of an older call would be taken for that one's.
func New(timeout, delay time.Duration) *Breaker {
	circuit := circuitbreaker.NewBuilder[any]().
		WithFailureRateThreshold(0.5, 20, 10*time.Second).
		WithDelay(max(delay, timeout)).
		WithSuccessThreshold(1).
		Build()
	return &Breaker{circuit: circuit, timeout: timeout}
}

// Do runs call, or returns circuitbreaker.ErrOpen with nothing sent. The call must return when its
// context ends. Every error counts against the dependency, so keep a bulkhead outside, and
// treat an answer such as 404 or "declined" as a result and not as an error.
func (b *Breaker) Do(ctx context.Context, call func(context.Context) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if !b.circuit.TryAcquirePermit() {
		return circuitbreaker.ErrOpen
	}
	// Deferred, since a trial call that panicked unrecorded would keep all others out for good.
	record := b.circuit.RecordFailure
	defer func() { record() }()

	// A caller who leaves does not cancel the call, or impatient clients could open the breaker.
	// Not failsafe-go's timeout, which sets no deadline and throws away a late success.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), b.timeout)
	defer cancel()
	err := call(ctx)
	if err == nil {
		record = b.circuit.RecordSuccess
	}
	return err
}
