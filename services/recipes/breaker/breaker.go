// Package breaker gives each call a timeout, and stops calling a dependency that mostly fails.
// The timeout turns a hang into a failure that the breaker can count.
//
// Do not use it for a dependency that is only busy, which needs a bulkhead. A write that times
// out may have happened: see the recipe shorttx.
package breaker

import (
	"context"
	"sync"
	"time"

	"github.com/failsafe-go/failsafe-go/circuitbreaker"
)

// Breaker guards one dependency, and is shared by all its callers.
type Breaker struct {
	circuit circuitbreaker.CircuitBreaker[any]
	timeout time.Duration

	mu       sync.Mutex
	run      int // failures since the last success
	runBegan time.Time
}

// New returns a breaker that opens when half of at least 20 calls fail in 10 s, or when 10 calls
// in a row fail over 5 s or longer. After the delay it lets one call through, and closes if that
// succeeds. The delay is at least the timeout, or the late end of an older call would be taken
// for that one's.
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
	succeeded := false
	defer func() { b.record(succeeded) }()

	// A caller who leaves does not cancel the call, or impatient clients could open the breaker.
	// Not failsafe-go's timeout, which sets no deadline and throws away a late success.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), b.timeout)
	defer cancel()
	err := call(ctx)
	succeeded = err == nil
	return err
}

// record adds the rule for thin traffic, and for slow calls behind a small bulkhead: neither makes
// 20 calls in 10 s. The run must also last, since heavy traffic has short runs by chance.
func (b *Breaker) record(succeeded bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if succeeded {
		b.run = 0
		b.circuit.RecordSuccess()
		return
	}
	b.circuit.RecordFailure()
	if b.run++; b.run == 1 {
		b.runBegan = time.Now()
	}
	if b.run >= 10 && time.Since(b.runBegan) >= 5*time.Second {
		b.circuit.Open()
	}
}
