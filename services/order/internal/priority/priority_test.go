package priority

import (
	"context"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/metric/noop"

	"headroom/services/platform/gate"
)

func TestOnlyTheExactRoutesAreAboveLow(t *testing.T) {
	for _, route := range []struct {
		method, path string
		want         Priority
	}{
		{"POST", "/api/orders", High},
		{"GET", "/health", Probe},
		{"HEAD", "/ready", Probe},
		{"GET", "/api/orders", Low},
		{"POST", "/api/orders/1/summary", Low},
		{"POST", "/health", Low},
		{"GET", "/api/orders/health", Low},
		{"GET", "/health/../api/orders/1", Low},
	} {
		assert.Equal(t, route.want, Of(route.method, route.path), route)
	}
}

var twenty = gate.Config{Limit: 20, Wait: 250 * time.Millisecond, QueueLimit: 1000}

func newWorkers(t *testing.T, config func() Config) *Workers {
	gates, err := gate.NewRegistry(noop.NewMeterProvider())
	require.NoError(t, err)
	w, err := New(gates.Add(gate.Spec{Name: "workers"}), noop.NewMeterProvider(), config)
	require.NoError(t, err)
	w.Configure(twenty)
	return w
}

// overload sends 3,000 requests in about 10 s, at random, and each keeps its worker for 200 ms. So many
// in each 300 are checkouts. It calls between before each request.
func overload(t *testing.T, w *Workers, checkouts int, between func(i int)) (high, all int64) {
	var clients sync.WaitGroup
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 3000 {
		r := httptest.NewRequest(http.MethodGet, "/api/orders/1/summary", nil)
		if i*checkouts%300 < checkouts {
			r = httptest.NewRequest(http.MethodPost, "/api/orders", nil)
		}
		time.Sleep(time.Duration(random.ExpFloat64() * float64(time.Second) / 300))
		between(i)
		clients.Go(func() {
			if _, release, err := w.Take(t.Context(), r); err == nil {
				defer release()
				assert.LessOrEqual(t, w.meter.Stats().InUse, twenty.Limit)
				time.Sleep(200 * time.Millisecond)
			}
		})
	}
	clients.Wait()
	high = w.counts[High].admitted.Load()
	all = high + w.counts[Low].admitted.Load()
	assert.Equal(t, 3000-all, w.counts[High].shed.Load()+w.counts[Low].shed.Load())
	assert.Equal(t, 3000-all, w.meter.Stats().Rejections[gate.WaitExceeded])
	return high, all
}

func TestCheckoutsAreKeptEvenWhenTheyNeedFarMoreWorkersThanAreReserved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, checkouts := range []int{50, 80} {
			run := func(c Config) (high, all int64) {
				return overload(t, newWorkers(t, func() Config { return c }), checkouts, func(int) {})
			}
			high, before := run(Config{Reserved: 0.25})
			assert.Less(t, high, int64(5*checkouts), "under half while the policy is off")
			high, after := run(Config{Enabled: true, Reserved: 0.25})
			assert.InEpsilon(t, 10*checkouts, high, 0.05)
			assert.InEpsilon(t, before, after, 0.05)
		}
	})
}

func TestSwitchingUnderLoadKeepsTheLimitAndEveryWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var enabled atomic.Bool
		w := newWorkers(t, func() Config { return Config{Enabled: enabled.Load(), Reserved: 0.25} })
		_, all := overload(t, w, 50, func(i int) {
			enabled.Store(i/100%2 == 0)
			w.Configure(twenty)
		})
		assert.InEpsilon(t, 1000, all, 0.1)
		assert.Zero(t, w.meter.Stats().InUse+w.meter.Stats().Waiting)
	})
}

func TestAClientWhoLeftIsNotCountedAsShed(t *testing.T) {
	w := newWorkers(t, func() Config { return Config{Enabled: true} })
	left, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err := w.Take(left, httptest.NewRequest(http.MethodPost, "/api/orders", nil))
	assert.ErrorIs(t, err, context.Canceled)
	assert.Zero(t, w.counts[High].shed.Load()+w.counts[High].admitted.Load()+w.highWaiting.Load())
}
