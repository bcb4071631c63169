package outbound

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOnlyFailuresAndTimeoutsAreRetried(t *testing.T) {
	for path, want := range map[string]struct {
		outcome Outcome
		calls   int64
	}{
		"/fail-once": {Answered, 2}, "/500": {Failed, 3}, "/hang": {TimedOut, 3}, "/503": {Shed, 1}, "/404": {Answered, 1},
	} {
		withDependency(t, Config{Retry: RetryConfig{Max: 2}}, func(t *testing.T, d *dependency) {
			assert.Equal(t, want.outcome, d.get(t.Context(), path), path)
			assert.Equal(t, want.calls, d.calls.Load(), path)
		})
	}
}

func TestTheBudgetCapsTheTrafficThatRetriesAdd(t *testing.T) {
	withDependency(t, Config{Retry: RetryConfig{Max: 3, Backoff: time.Millisecond, Budget: 0.1}}, func(t *testing.T, d *dependency) {
		for range 200 {
			assert.Equal(t, Failed, d.get(t.Context(), "/500"))
		}
		assert.InDelta(t, 200+20+maxRetryTokens, d.calls.Load(), 1)
		assert.Equal(t, d.calls.Load()-200, d.counts.retries.Load())
	})
}

func TestABackoffHoldsNoPermitAndEndsWithTheDeadline(t *testing.T) {
	withDependency(t, Config{Retry: RetryConfig{Max: 1, Backoff: 10 * time.Second}}, func(t *testing.T, d *dependency) {
		time.AfterFunc(time.Second/2, func() { assert.Zero(t, d.meter.Stats().InUse) })
		start := time.Now()
		assert.Equal(t, Failed, d.get(within(t, time.Second), "/500"))
		assert.Equal(t, time.Second, time.Since(start))
	})
}
