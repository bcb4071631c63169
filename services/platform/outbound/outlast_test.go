package outbound

import (
	"context"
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

const callerWaits = 220 * time.Millisecond

var lingering = Config{Bulkhead: gate.Config{Limit: 1}, Linger: time.Second}

func TestAReadKeepsItsPermitUntilTheDependencyHasAnswered(t *testing.T) {
	for want, caller := range map[Outcome]func(*testing.T, time.Duration) context.Context{PastDeadline: within, CallerLeft: leavingAfter} {
		withDependency(t, lingering, func(t *testing.T, d *dependency) {
			start := time.Now()
			assert.Equal(t, want, d.get(caller(t, callerWaits), "/slow"))
			assert.Equal(t, callerWaits, time.Since(start))
			assert.Equal(t, gate.WaitExceeded, d.get(t.Context(), "/200"))

			d.Drain(t.Context())
			assert.Equal(t, 900*time.Millisecond, time.Since(start))
			assert.Zero(t, d.meter.Stats().InUse)
		})
	}
}

func TestAReadLingersOnlyAsLongAsItMay(t *testing.T) {
	for held, c := range map[time.Duration]Config{
		time.Second:     lingering, // the timeout
		2 * callerWaits: {Bulkhead: gate.Config{Limit: 1}, Linger: callerWaits},
		callerWaits:     {Linger: time.Second}, // there is no limit to keep
	} {
		withDependency(t, c, func(t *testing.T, d *dependency) {
			start := time.Now()
			d.get(within(t, callerWaits), "/hang")
			d.Drain(t.Context())
			assert.Equal(t, held, time.Since(start))
			assert.Zero(t, d.meter.Stats().InUse)
		})
	}
}

func TestFailuresAfterTheCallersDeadlineDoNotOpenTheBreaker(t *testing.T) {
	c := lingering
	c.Breaker = guarded.Breaker
	withDependency(t, c, func(t *testing.T, d *dependency) {
		for range 2 * c.Breaker.MinCalls {
			assert.Equal(t, PastDeadline, d.get(within(t, callerWaits), "/late-504"))
			d.Drain(t.Context())
		}
	})
}

// post returns the results that were given to Late, and the error that the caller got.
func (d *dependency) post(ctx context.Context, t *testing.T, path string) (<-chan error, error) {
	ctx, permit, err := d.Admit(ctx, Priority{})
	require.NoError(t, err)
	defer permit.Release()
	late := make(chan error, 1)
	_, err = permit.Send(ctx, Request{Method: http.MethodPost, Path: path, Late: func(_ Response, err error) { late <- err }})
	return late, err
}

func TestAnAnswerGoesToTheCallerOrToLateAndNeverToBoth(t *testing.T) {
	withDependency(t, Config{}, func(t *testing.T, d *dependency) {
		late, err := d.post(within(t, time.Second), t, "/slow")
		require.NoError(t, err)
		d.Drain(t.Context())
		assert.Empty(t, late)

		late, err = d.post(within(t, callerWaits), t, "/slow")
		require.ErrorIs(t, err, context.DeadlineExceeded)
		synctest.Wait()
		assert.Equal(t, 1, d.meter.Stats().InUse)
		d.Drain(t.Context())
		require.Len(t, late, 1)
		assert.NoError(t, <-late)
		assert.Zero(t, d.meter.Stats().InUse)
	})
}

func TestDrainHangsUpWhenItsTimeIsOver(t *testing.T) {
	withDependency(t, Config{}, func(t *testing.T, d *dependency) {
		start := time.Now()
		late, _ := d.post(within(t, callerWaits), t, "/hang")
		d.Drain(within(t, callerWaits))
		assert.Equal(t, 2*callerWaits, time.Since(start))
		assert.Error(t, <-late)
	})
}

// A session lookup that no request waits for any more can still be retrying at shutdown.
func TestCallsMayBeginWhileTheClientDrains(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	gates, err := gate.NewRegistry(noop.NewMeterProvider())
	require.NoError(t, err)
	client, err := New("auth", Config{URL: server.URL, Linger: time.Second, Timeout: time.Minute, Bulkhead: gate.Config{Limit: 2, Wait: time.Minute}}, gates)
	require.NoError(t, err)

	var caller sync.WaitGroup
	var done atomic.Bool
	caller.Go(func() {
		defer done.Store(true)
		for range 50 {
			_, err := client.Get(t.Context(), "/", nil)
			assert.NoError(t, err)
		}
	})
	for !done.Load() {
		client.Drain(t.Context())
	}
	caller.Wait()
}
