package outbound

import (
	"log/slog"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/failsafe-go/failsafe-go/circuitbreaker"

	"headroom/services/platform/gate"
)

// maxSubjects bounds a circuit's memory of what has failed. More than this is not a few bad subjects.
const maxSubjects = 4096

// circuit drives failsafe's circuit breaker by hand. Its executor counts every call as a success or
// a failure, but a caller who left is neither, and a permit may never be used at all.
type circuit struct {
	circuitbreaker.CircuitBreaker[any]
	config  BreakerConfig
	meter   *gate.Meter
	probing atomic.Bool

	mu        sync.Mutex
	run       int // failures since the last success
	runBegan  time.Time
	failed    map[string]bool // by Request.Subject
	notBefore time.Time       // from the Retry-After of the call that opened it
}

// ending is what a circuit needs to know of a call.
type ending struct {
	outcome    Outcome
	subject    string
	retryAfter time.Duration
}

// paused is the rejection of a breaker that stays open because the dependency's Retry-After asked for it.
type paused struct {
	error
	remaining time.Duration
}

func (p *paused) Unwrap() error { return p.error }

func newCircuit(name string, c BreakerConfig, meter *gate.Meter) *circuit {
	builder := circuitbreaker.NewBuilder[any]().
		WithFailureRateThreshold(c.FailureRate, uint(c.MinCalls), c.Window).
		WithDelay(c.Delay).
		WithSuccessThreshold(1).
		OnStateChanged(func(e circuitbreaker.StateChangedEvent) {
			slog.Warn("breaker changed state", "resource", name, "from", e.OldState.String(), "to", e.NewState.String())
		})
	return &circuit{CircuitBreaker: builder.Build(), config: c, meter: meter, failed: map[string]bool{}}
}

// allow lets every call through a closed circuit. Once an open one has waited its delay, it lets
// through one probe at a time, which must be ended with endProbe.
func (c *circuit) allow() (probe bool, err error) {
	if c.IsClosed() {
		return false, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if remaining := time.Until(c.notBefore); remaining > 0 {
		return false, &paused{c.meter.Refuse(gate.BreakerOpen), remaining}
	}
	if c.RemainingDelay() > 0 || !c.probing.CompareAndSwap(false, true) {
		return false, c.meter.Refuse(gate.BreakerOpen)
	}
	if c.IsOpen() {
		c.HalfOpen()
	}
	return true, nil
}

func (c *circuit) endProbe() { c.probing.Store(false) }

func (c *circuit) record(e ending, probe bool) {
	if !c.config.Enabled {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	// A call that began before the breaker opened must not be taken for the probe.
	if !probe && !c.IsClosed() {
		return
	}
	switch e.outcome {
	case Answered:
		c.run = 0
		delete(c.failed, e.subject)
		c.RecordSuccess()
	case Refused, Shed, Failed, TimedOut:
		c.recordFailure(e)
	case PastDeadline, CallerLeft:
	}
}

func (c *circuit) recordFailure(e ending) {
	repeat := c.remember(e.subject)
	if repeat && e.outcome == Refused {
		return
	}
	c.RecordFailure()
	if !repeat && c.extendRun() {
		c.Open()
	}
	if c.IsOpen() {
		c.notBefore = time.Now().Add(e.retryAfter)
	}
}

// extendRun reports whether every call has failed for long enough. It is the rule for traffic that is
// too thin, or too slow, to fill the window. The run must last a whole window as well as have enough
// calls, because heavy traffic has short runs of failures by chance.
func (c *circuit) extendRun() bool {
	if c.run++; c.run == 1 {
		c.runBegan = time.Now()
	}
	enough := int(math.Ceil(c.config.FailureRate * float64(c.config.MinCalls)))
	return c.run >= enough && time.Since(c.runBegan) >= c.config.Window
}

// remember notes that a call about subject has failed, and reports whether one had before.
func (c *circuit) remember(subject string) (repeat bool) {
	if subject == "" || c.failed[subject] {
		return subject != ""
	}
	if len(c.failed) == maxSubjects {
		clear(c.failed)
	}
	c.failed[subject] = true
	return false
}
