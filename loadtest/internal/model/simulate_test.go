package model

import (
	"math/rand/v2"
	"slices"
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

const ms = time.Millisecond

func TestTheSimulationAgreesWithTheFormulasWhereTheyAreExact(t *testing.T) {
	for _, rate := range []float64{90, 150} {
		formula, formulaWait := randomQueue(rate, 0.1, 10, 0.075)
		shed, wait := simulatedQueue(Resource{Hold: 100 * ms, Calls: 1, Queue: mostSlots}, rate, false, 10, 0.075)
		assert.InDelta(t, formula, shed, 0.005, "exponential holds")
		assert.InEpsilon(t, formulaWait, wait, 0.05)
	}
	for _, p99 := range []time.Duration{100 * ms, 500 * ms} {
		r := Resource{Hold: 100 * ms, P99: p99, Calls: 1}
		erlangB, _ := randomQueue(90, r.meanHold(), 10, 0)
		shed, _ := simulatedQueue(r, 90, false, 10, 0)
		assert.InDelta(t, erlangB, shed, 0.005, "with no wait, only the mean hold matters")
	}
}

func TestAnOverloadWaitsForAsLongAsItMayEvenInAVeryLongQueue(t *testing.T) {
	shed, wait := simulatedQueue(Resource{Hold: ms, P99: ms, Calls: 1}, 11_000, false, 10, 60)
	assert.InDelta(t, 1.0/11, shed, 0.005)
	assert.InEpsilon(t, 60, wait, 0.01)
}

func TestLogNormalWorkHasItsMedianAndItsP99(t *testing.T) {
	work, random := logNormal(0.1, 0.8), seeded()
	holds, sum := make([]float64, 100_000), 0.0
	for i := range holds {
		holds[i] = work.drawHold(random)
		sum += holds[i]
	}
	slices.Sort(holds)
	assert.InEpsilon(t, 0.1, holds[50_000], 0.03)
	assert.InEpsilon(t, 0.8, holds[99_000], 0.03)
	assert.InEpsilon(t, work.time(), sum/100_000, 0.03)
}

// The real gate, on a fake clock, with other random numbers than the simulation's.
func TestTheSimulationPredictsTheRealGate(t *testing.T) {
	const calls, rate, slots = 30_000, 90, 10
	for name, c := range map[string]struct {
		p99, wait time.Duration
		queue     int
		even      bool
	}{
		"a short wait":             {100 * ms, 25 * ms, 0, false},
		"a short queue":            {100 * ms, s, 3, false},
		"a tail and both bounds":   {500 * ms, 50 * ms, 4, false},
		"a tail and even arrivals": {300 * ms, 25 * ms, 0, true},
	} {
		r := Resource{Hold: 100 * ms, P99: c.p99, Queue: c.queue, Calls: 1}
		var refused atomic.Int64
		synctest.Test(t, func(t *testing.T) {
			registry, err := realgate.NewRegistry(noop.NewMeterProvider())
			require.NoError(t, err)
			g := realgate.New(registry.Add(realgate.Spec{Name: "payment"}), realgate.Config{Limit: slots, Wait: c.wait, QueueLimit: c.queue})
			random := rand.New(rand.NewPCG(3, 4))
			var callers sync.WaitGroup
			for range calls {
				gap := float64(s) / rate
				if !c.even {
					gap *= random.ExpFloat64()
				}
				time.Sleep(time.Duration(gap))
				keep := time.Duration(r.work().drawHold(random) * float64(s))
				callers.Go(func() {
					_, release, err := g.Acquire(t.Context())
					if err != nil {
						refused.Add(1)
						return
					}
					time.Sleep(keep)
					release()
				})
			}
			callers.Wait()
		})
		shed, _ := simulatedQueue(r, rate, c.even, slots, c.wait.Seconds())
		assert.Greater(t, shed, 0.03, name)
		assert.InDelta(t, shed, float64(refused.Load())/calls, 0.01, name)
	}
}
