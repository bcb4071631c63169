package model

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/metric/noop"

	realgate "headroom/services/platform/gate"
)

func TestTheQueueGivesErlangsValues(t *testing.T) {
	for _, c := range []struct {
		slots          int
		erlangs, lossB float64
	}{{1, 1, 0.5}, {2, 1, 0.2}, {10, 5, 0.0184}, {10, 10, 0.2146}, {20, 12.03, 0.01}, {100, 84.06, 0.01}} {
		rejected, wait := randomQueue(c.erlangs, 1, c.slots, 0)
		assert.InEpsilon(t, c.lossB, rejected, 0.005, "%+v", c)
		assert.Zero(t, wait)
	}
	// With endless patience the mean wait is C ÷ (slots − erlangs) hold times.
	for _, c := range []struct {
		slots           int
		erlangs, delayC float64
	}{{1, 0.9, 0.9}, {2, 1, 1.0 / 3}, {3, 2, 4.0 / 9}, {11, 10, 0.6821}, {14, 10, 0.1741}} {
		rejected, wait := randomQueue(c.erlangs, 1, c.slots, 1e6)
		assert.InEpsilon(t, c.delayC/(float64(c.slots)-c.erlangs), wait, 0.001, "%+v", c)
		assert.Zero(t, rejected)
	}
}

func TestUnderAnyOverloadTheExcessIsRejectedAfterTheWholeWait(t *testing.T) {
	rejected, wait := randomQueue(1e6, 0.1, 10, 3600)
	assert.InDelta(t, 1-100/1e6, rejected, 1e-9)
	assert.InEpsilon(t, 3600, wait, 0.001)
}

// The real gate, on a fake clock, under random arrivals and hold times.
func TestTheQueuePredictsTheRealGate(t *testing.T) {
	const calls, slots, hold, patience = 80_000, 10, 100 * time.Millisecond, 75 * time.Millisecond
	for _, rate := range []float64{80, 100, 150} {
		synctest.Test(t, func(t *testing.T) {
			registry, err := realgate.NewRegistry(noop.NewMeterProvider())
			require.NoError(t, err)
			g := realgate.New(registry.Add(realgate.Spec{Name: "db"}), realgate.Config{Limit: slots, Wait: patience})

			random := rand.New(rand.NewPCG(1, 2))
			var callers sync.WaitGroup
			var refused, waited atomic.Int64
			for range calls {
				time.Sleep(time.Duration(random.ExpFloat64() / rate * float64(time.Second)))
				keep := time.Duration(random.ExpFloat64() * float64(hold))
				callers.Go(func() {
					start := time.Now()
					_, release, err := g.Acquire(t.Context())
					waited.Add(int64(time.Since(start)))
					if err != nil {
						refused.Add(1)
						return
					}
					time.Sleep(keep)
					release()
				})
			}
			callers.Wait()

			rejected, wait := randomQueue(rate, hold.Seconds(), slots, patience.Seconds())
			assert.InDelta(t, rejected, float64(refused.Load())/calls, 0.01)
			assert.InEpsilon(t, wait, time.Duration(waited.Load()/calls).Seconds(), 0.1)
		})
	}
}

func TestAPlanDividesByReplicasAndMultipliesByFanOut(t *testing.T) {
	plan := Service{Rate: 300, Replicas: 3, Deadline: 2 * s, Even: true, Resources: []Resource{
		{Name: "search", Hold: 100 * time.Millisecond, Calls: 3, Slots: 15},
		{Name: "db", Hold: 20 * time.Millisecond, Calls: 1},
	}}.Plan()
	assert.Equal(t, []int{30, 2}, []int{plan.Resources[0].Needed, plan.Resources[1].Needed})
	assert.Equal(t, "search", plan.First)
	assert.InDelta(t, 150, plan.Ceiling, 1e-9)
	assert.InDelta(t, 150, plan.Goodput, 1e-9)
}
