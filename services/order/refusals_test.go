package order

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/failsafe-go/failsafe-go/adaptivelimiter"
	"github.com/failsafe-go/failsafe-go/budget"
	"github.com/failsafe-go/failsafe-go/bulkhead"
	"github.com/failsafe-go/failsafe-go/circuitbreaker"
	"github.com/failsafe-go/failsafe-go/ratelimiter"
	"github.com/failsafe-go/failsafe-go/retrypolicy"
	"github.com/failsafe-go/failsafe-go/timeout"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/metric/noop"
	"golang.org/x/sync/semaphore"

	"headroom/services/order/internal/sessions"
	"headroom/services/order/internal/store"
	"headroom/services/order/internal/summary"
	"headroom/services/platform/gate"
	"headroom/services/platform/outbound"
	"headroom/services/platform/problem"
)

// failing is an exercise's code that always returns one error.
type failing struct{ err error }

func (f failing) Place(context.Context, store.Request) (store.Order, error) {
	return store.Order{}, f.err
}

func (f failing) Lookup(context.Context, string) (sessions.Session, error) {
	return sessions.Session{}, f.err
}

func (f failing) Get(context.Context, int64, int64) (summary.Summary, error) {
	return summary.Summary{}, f.err
}

func TestALibrarysRefusalIsA503AndIsCountedOnceInEveryPartOfAnExercise(t *testing.T) {
	expired, cancel := context.WithDeadline(t.Context(), time.Now())
	defer cancel()
	for name, c := range map[string]struct {
		err     error
		late    bool // the request's own deadline has passed
		status  int
		counted gate.Reason
	}{
		"bulkhead":           {err: bulkhead.ErrFull, status: 503, counted: gate.WaitExceeded},
		"wrapped":            {err: fmt.Errorf("admit: %w", ErrFull), status: 503, counted: gate.WaitExceeded},
		"after retries":      {err: retrypolicy.ExceededError{LastError: bulkhead.ErrFull}, status: 503, counted: gate.WaitExceeded},
		"adaptive limiter":   {err: adaptivelimiter.ErrExceeded, status: 503, counted: gate.WaitExceeded},
		"rate limiter":       {err: ratelimiter.ErrExceeded, status: 503, counted: gate.WaitExceeded},
		"breaker":            {err: circuitbreaker.ErrOpen, status: 503, counted: gate.BreakerOpen},
		"retry budget":       {err: budget.ErrExceeded, status: 503, counted: gate.Unavailable},
		"semaphore":          {err: semaphore.NewWeighted(0).Acquire(expired, 1), status: 503, counted: gate.WaitExceeded},
		"timeout":            {err: timeout.ErrExceeded, status: 504},
		"request's deadline": {err: context.DeadlineExceeded, late: true, status: 504},
		"slow dependency":    {err: &outbound.Failure{Resource: "shipping", Outcome: outbound.TimedOut, Err: context.DeadlineExceeded}, status: 504},
		"a gate's own":       {err: &gate.Rejection{Resource: "db", Reason: gate.QueueFull}, status: 503},
		"unknown":            {err: errors.New("too busy"), status: 500},
	} {
		t.Run(name, func(t *testing.T) {
			gates, err := gate.NewRegistry(noop.NewMeterProvider())
			require.NoError(t, err)
			for _, spec := range Gates() {
				gates.Add(spec)
			}
			code := failing{c.err}
			p := &Parts{Summaries: code, Sessions: func() sessions.Finder { return code }}
			p.UseCheckout(code)
			p.countRefusals(gates)

			ctx := t.Context()
			if c.late {
				ctx = expired
			}
			errs := map[string]error{}
			_, errs["payment"] = p.Checkout().Place(ctx, store.Request{})
			_, errs["auth"] = p.Sessions().Lookup(ctx, "token")
			_, errs["summary"] = p.Summaries.Get(ctx, 1, 1)
			for resource, err := range errs {
				w := httptest.NewRecorder()
				problem.Write(w, httptest.NewRequest(http.MethodGet, "/", nil), err)
				assert.Equal(t, c.status, w.Code, resource)
				want := map[gate.Reason]int64{}
				if c.counted != "" {
					want[c.counted] = 1
					assert.Contains(t, w.Body.String(), `"resource":"`+resource+`"`)
				}
				assert.Equal(t, want, gates.Meter(resource).Stats().Rejections, resource)
			}
		})
	}
}
