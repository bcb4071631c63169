package liveclient

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel"

	"headroom/services/platform/gate"
	"headroom/services/platform/outbound"
	"headroom/services/platform/telemetry"
)

// A rig has a dependency that answers 500, except that /hang waits for its client to hang up.
type rig struct {
	gates   *gate.Registry
	config  outbound.Config
	calls   atomic.Int64
	metrics func() string
}

func newRig(t *testing.T) *rig {
	tel, err := telemetry.Start(t.Context(), "test", telemetry.Config{}.Sampler(), slog.LevelError)
	require.NoError(t, err)
	r := &rig{metrics: func() string { return assert.HTTPBody(tel.Metrics.ServeHTTP, http.MethodGet, "/", nil) }}
	r.gates, err = gate.NewRegistry(otel.GetMeterProvider())
	require.NoError(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.calls.Add(1)
		if request.URL.Path == "/hang" {
			<-request.Context().Done()
		}
		w.WriteHeader(http.StatusInternalServerError)
	}))
	t.Cleanup(server.Close)
	r.config = outbound.Config{URL: server.URL, Timeout: time.Minute}
	return r
}

// get returns how a call ended: an outbound.Outcome or a gate.Reason.
func get(ctx context.Context, c *Client, path string) any {
	_, err := c.Get(ctx, path, nil)
	if rejection, ok := errors.AsType[*gate.Rejection](err); ok {
		return rejection.Reason
	}
	if failure, ok := errors.AsType[*outbound.Failure](err); ok {
		return failure.Outcome
	}
	return err
}

func TestOnlyAChangeToTheBreakerResetsItAndTheCountsGoOn(t *testing.T) {
	r := newRig(t)
	r.config.Breaker = outbound.BreakerConfig{Enabled: true, MinCalls: 1, Window: time.Hour, Delay: time.Hour}
	client, err := New("payment", r.config, r.gates)
	require.NoError(t, err)
	require.Equal(t, outbound.Failed, get(t.Context(), client, "/"))

	r.config.Bulkhead.Limit, r.config.Timeout = 5, time.Hour
	client.Configure(r.config)
	assert.Equal(t, gate.BreakerOpen, get(t.Context(), client, "/"))
	assert.Contains(t, r.metrics(), `headroom_dependency_breaker_state{resource="payment"} 2`)

	r.config.Breaker.Enabled = false
	client.Configure(r.config)
	assert.Equal(t, outbound.Failed, get(t.Context(), client, "/"))
	for range 20 { // with two breakers reporting, either could be the one that shows
		require.Contains(t, r.metrics(), `headroom_dependency_breaker_state{resource="payment"} 0`)
	}
	assert.Equal(t, 1, strings.Count(r.metrics(), "headroom_dependency_breaker_state{"))
	assert.Contains(t, r.metrics(), `headroom_dependency_calls_total{outcome="failed",resource="payment"} 2`)
	assert.Contains(t, r.metrics(), `headroom_gate_limit{resource="payment"} 5`)
}

func TestAPatchOfSomethingElseDoesNotRefillTheRetryBudget(t *testing.T) {
	r := newRig(t)
	r.config.Retry = outbound.RetryConfig{Max: 10, Budget: 0.01}
	client, err := New("shipping", r.config, r.gates)
	require.NoError(t, err)
	for range 3 {
		get(t.Context(), client, "/")
		r.config.Timeout++
		client.Configure(r.config)
	}
	assert.EqualValues(t, 3+10, r.calls.Load())
}

func TestANewTimeoutAppliesAndDrainFindsACallFromBeforeThePatch(t *testing.T) {
	r := newRig(t)
	r.config.Bulkhead.Limit, r.config.Linger = 2, time.Minute
	client, err := New("shipping", r.config, r.gates)
	require.NoError(t, err)
	ctx, leave := context.WithCancel(t.Context())
	go func() {
		assert.Eventually(t, func() bool { return r.calls.Load() == 1 }, time.Minute, time.Millisecond)
		leave()
	}()
	require.Equal(t, outbound.CallerLeft, get(ctx, client, "/hang"))

	r.config.Timeout = time.Millisecond
	client.Configure(r.config)
	assert.Equal(t, outbound.TimedOut, get(t.Context(), client, "/hang"))
	assert.Equal(t, 1, r.gates.Meter("shipping").Stats().InUse)
	client.Drain(ctx) // which has ended, so it hangs up
	assert.Zero(t, r.gates.Meter("shipping").Stats().InUse)
}

func TestABusyDependencyStarvesAnotherOnlyThroughASharedLimit(t *testing.T) {
	for sharedLimit, want := range map[int]any{3: outbound.Failed, 2: gate.WaitExceeded} {
		r := newRig(t)
		r.config.Bulkhead.Limit = 2
		shared := gate.New(r.gates.Add(gate.Spec{Name: "outbound"}), gate.Config{Limit: sharedLimit})
		busy, errBusy := New("payment", r.config, r.gates, Behind(shared))
		other, errOther := New("shipping", r.config, r.gates, Behind(shared))
		require.NoError(t, errors.Join(errBusy, errOther))
		for range 10 {
			_, _, _ = busy.Admit(t.Context(), outbound.Priority{}) // the first two keep their permits
		}
		assert.Equal(t, want, get(t.Context(), other, "/"))
		assert.Equal(t, 2, r.gates.Meter("outbound").Stats().InUse, "a call that is rejected or ends gives its shared slot back")
	}
}
