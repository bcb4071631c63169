package breaker_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/failsafe-go/failsafe-go/circuitbreaker"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/recipes/breaker"
)

// offer makes 20 calls at once to a provider with this latency, and counts those that reach it.
// The callers leave after 10 ms.
func offer(t *testing.T, b *breaker.Breaker, latency time.Duration) int {
	var reached atomic.Int32
	var callers sync.WaitGroup
	for range 20 {
		callers.Go(func() {
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
			defer cancel()
			_ = b.Do(ctx, func(ctx context.Context) error {
				reached.Add(1)
				select {
				case <-time.After(latency):
					return nil
				case <-ctx.Done():
					return ctx.Err()
				}
			})
		})
	}
	callers.Wait()
	return int(reached.Load())
}

func TestAHungProviderGetsOneCallAfterEachDelayUntilItAnswers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := breaker.New(time.Second, 5*time.Second)
		assert.Equal(t, 20, offer(t, b, time.Hour))
		assert.Equal(t, 0, offer(t, b, time.Hour))
		time.Sleep(5 * time.Second)
		assert.Equal(t, 1, offer(t, b, time.Hour))
		assert.ErrorIs(t, b.Do(t.Context(), nil), circuitbreaker.ErrOpen)
		time.Sleep(5 * time.Second)
		assert.Panics(t, func() { _ = b.Do(t.Context(), func(context.Context) error { panic("bug") }) })
		time.Sleep(5 * time.Second)
		assert.Equal(t, 1, offer(t, b, time.Millisecond))
		assert.Equal(t, 20, offer(t, b, time.Millisecond))
	})
}

func TestCallersWhoLeaveDoNotOpenIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := breaker.New(time.Second, 5*time.Second)
		for range 5 {
			assert.Equal(t, 20, offer(t, b, 100*time.Millisecond))
		}
	})
}

func TestItOpensBehindASmallBulkheadWithALongTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := breaker.New(3*time.Second, 5*time.Second)
		hang := func(ctx context.Context) error {
			<-ctx.Done()
			return ctx.Err()
		}
		for range 3 {
			var permits sync.WaitGroup
			for range 4 {
				permits.Go(func() { assert.ErrorIs(t, b.Do(t.Context(), hang), context.DeadlineExceeded) })
				synctest.Wait()
			}
			permits.Wait()
		}
		assert.ErrorIs(t, b.Do(t.Context(), hang), circuitbreaker.ErrOpen)
	})
}

func TestShortRunsOfFailuresInHeavyTrafficDoNotOpenIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := breaker.New(time.Second, 5*time.Second)
		for i := range 3000 {
			var want error
			if i%100 >= 70 {
				want = errors.New("connection reset")
			}
			require.Equal(t, want, b.Do(t.Context(), func(context.Context) error { return want }))
			time.Sleep(10 * time.Millisecond)
		}
	})
}
