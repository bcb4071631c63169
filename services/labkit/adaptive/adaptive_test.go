package adaptive

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/metric/noop"

	"headroom/services/labkit/liveclient"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
	"headroom/services/platform/outbound"
)

type rig struct {
	*Limit
	client *liveclient.Client
}

func newRig(t *testing.T, c Config, client outbound.Config) rig {
	gates, err := gate.NewRegistry(noop.NewMeterProvider())
	require.NoError(t, err)
	if client.URL == "" {
		client.URL = "http://127.0.0.1" // never called
	}
	r := rig{Limit: New(gates.Add(outbound.Gate("payment")))}
	r.client, err = liveclient.New("payment", client, gates, r.Wrap)
	require.NoError(t, err)
	r.Configure(c, client.Bulkhead)
	return r
}

func enabled() Config {
	c := envconfig.Defaults((*Config).Declare)
	c.Enabled = true
	return c
}

func (r rig) admit(ctx context.Context, priority gate.Priority) (*outbound.Permit, gate.Reason) {
	_, permit, err := r.client.Admit(ctx, outbound.Priority{Bulkhead: priority})
	if rejection, ok := errors.AsType[*gate.Rejection](err); ok {
		return nil, rejection.Reason
	}
	return permit, ""
}

// With one sample a window and one call at a time, each call that counts takes the limit one step down.
func TestOnlyAnswersAndTimeoutsMoveTheLimitAndTheMeterFollowsIt(t *testing.T) {
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if status, err := strconv.Atoi(r.URL.Path[1:]); err == nil {
			w.WriteHeader(status)
		} else if r.URL.Path == "/hang" {
			<-r.Context().Done()
		} else {
			panic(http.ErrAbortHandler)
		}
	}))
	defer provider.Close()
	c := enabled()
	c.MinSamples, c.Window, c.WarmUpCalls = 1, 0, 0
	for path, want := range map[string]int{"/201": 39, "/402": 39, "/hang": 39, "/429": 40, "/500": 40, "/503": 40, "/drop": 40} {
		client := outbound.Config{URL: provider.URL, Bulkhead: gate.Config{Limit: 40}, Timeout: time.Minute}
		if path == "/hang" {
			client.Timeout = 10 * time.Millisecond
		}
		r := newRig(t, c, client)
		_, _ = r.client.Get(t.Context(), path, nil)
		assert.Equal(t, want, r.meter.Stats().Limit, path)
		assert.Zero(t, r.current.Inflight(), path)
	}

	r := newRig(t, c, outbound.Config{
		URL: provider.URL, Bulkhead: gate.Config{Limit: 40}, Timeout: time.Minute,
		Breaker: outbound.BreakerConfig{Enabled: true, MinCalls: 1, Delay: time.Hour},
	})
	unused, _ := r.admit(t.Context(), gate.Priority{})
	unused.Release()
	late, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if late, permit, err := r.client.Admit(late, outbound.Priority{}); err == nil {
		<-late.Done()
		_, _ = permit.Send(late, outbound.Request{Method: http.MethodPost, Path: "/201"}) // too late to be sent
		permit.Release()
	}
	_, _ = r.client.Get(t.Context(), "/500", nil)
	_, reason := r.admit(t.Context(), gate.Priority{})
	assert.Equal(t, gate.BreakerOpen, reason)
	assert.Equal(t, 40, r.meter.Stats().Limit, "neither an unused permit nor an open breaker is a fast call")
	assert.Zero(t, r.current.Inflight())

	c.WarmUpCalls = 2
	r = newRig(t, c, outbound.Config{URL: provider.URL, Bulkhead: gate.Config{Limit: 40}, Timeout: time.Minute})
	for _, want := range []int{40, 40, 39} {
		_, _ = r.client.Get(t.Context(), "/201", nil)
		assert.Equal(t, want, r.meter.Stats().Limit, "the first calls are not measured")
	}
}

func TestACallerWithPriorityJoinsAFullQueueAndOutwaitsTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := enabled()
		c.MaxPermits = 1 // and so is MinPermits
		r := newRig(t, c, outbound.Config{Bulkhead: gate.Config{Wait: 50 * time.Millisecond, QueueLimit: 1}})
		holder, _ := r.admit(t.Context(), gate.Priority{})
		time.AfterFunc(time.Second, holder.Release)
		go func() {
			_, reason := r.admit(t.Context(), gate.Priority{})
			assert.Equal(t, gate.WaitExceeded, reason)
		}()
		synctest.Wait()
		_, reason := r.admit(t.Context(), gate.Priority{})
		assert.Equal(t, gate.QueueFull, reason)

		background := gate.Priority{SkipQueueLimit: true, MinWait: 2 * time.Second}
		hurried, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		_, reason = r.admit(hurried, background)
		assert.Equal(t, gate.Deadline, reason)

		permit, _ := r.admit(t.Context(), background)
		require.NotNil(t, permit)
		permit.Release()
		assert.Zero(t, r.meter.Stats().Waiting)
	})
}

func TestALimitOfOneCanRise(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := enabled()
		c.MinPermits = 1
		l := c.build(1)
		for range c.MinSamples {
			permit, ok := l.TryAcquirePermit()
			require.True(t, ok)
			time.Sleep(c.Window)
			permit.Record()
		}
		assert.Equal(t, 2, l.Limit())
	})
}

func TestSwitchingUnderLoadLosesNoPermit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, bulkhead := enabled(), gate.Config{Limit: 10, Wait: 20 * time.Millisecond}
		c.MaxPermits = 6
		r := newRig(t, c, outbound.Config{Bulkhead: bulkhead})
		var limiters []*limiter
		var callers sync.WaitGroup
		var served atomic.Int64
		for i := range 2000 {
			if i%50 == 0 {
				c.Enabled = !c.Enabled
				r.Configure(c, bulkhead)
				assert.Equal(t, map[bool]int{true: 6, false: 10}[c.Enabled], r.meter.Stats().Limit)
				if c.Enabled {
					limiters = append(limiters, r.current)
				}
			}
			callers.Go(func() {
				if permit, _ := r.admit(t.Context(), gate.Priority{}); permit != nil {
					time.Sleep(30 * time.Millisecond)
					permit.Release()
					served.Add(1)
				}
			})
			time.Sleep(time.Millisecond)
		}
		callers.Wait()
		stats := r.meter.Stats()
		assert.EqualValues(t, 2000, served.Load()+stats.Rejections[gate.WaitExceeded])
		assert.Zero(t, stats.InUse+stats.Waiting)
		for _, l := range limiters {
			assert.Zero(t, l.Inflight()+l.Queued())
		}
		r.Configure(Config{}, bulkhead)
		for range 10 {
			permit, _ := r.admit(t.Context(), gate.Priority{})
			require.NotNil(t, permit, "the bulkhead has all its permits")
			defer permit.Release()
		}
	})
}

func TestOnlyAChangeToTheLimitsOwnSettingsForgetsWhatItLearned(t *testing.T) {
	r := newRig(t, enabled(), outbound.Config{Bulkhead: gate.Config{Limit: 40}})
	first := r.current
	r.meter.SetLimit(7) // as the bulkhead does when it changes
	r.Configure(enabled(), gate.Config{Limit: 40, Wait: time.Second})
	assert.Same(t, first, r.current)
	assert.Equal(t, 40, r.meter.Stats().Limit)

	for permits, want := range map[int]int{0: 200, 1: 5, 30: 30, 1000: 200} {
		r.Configure(enabled(), gate.Config{Limit: permits})
		assert.Equal(t, want, r.meter.Stats().Limit, permits)
	}
}
