package problem_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/platform/gate"
	"headroom/services/platform/outbound"
	"headroom/services/platform/problem"
)

func TestEachErrorGetsItsStatusAndKeepsItsInternalsToItself(t *testing.T) {
	internal := errors.New("internal detail")
	failure := func(outcome outbound.Outcome, err error) error {
		return &outbound.Failure{Resource: "payment", Outcome: outcome, Err: err}
	}
	for _, c := range []struct {
		err      error
		status   int
		resource string
	}{
		{problem.New(http.StatusConflict, "sold out"), 409, ""},
		{&gate.Rejection{Resource: "db", Reason: gate.QueueFull}, 503, "db"},
		{failure(outbound.Shed, internal), 503, "payment"},
		{failure(outbound.Failed, internal), 502, "payment"},
		{failure(outbound.TimedOut, internal), 504, "payment"},
		{failure(outbound.PastDeadline, internal), 504, "payment"},
		{failure(outbound.CallerLeft, context.Canceled), 499, ""},
		{context.DeadlineExceeded, 504, ""},
		{internal, 500, ""},
	} {
		t.Run(c.err.Error(), func(t *testing.T) {
			w := httptest.NewRecorder()
			problem.Write(w, httptest.NewRequest(http.MethodGet, "/", nil), fmt.Errorf("%w: %w", internal, c.err))
			var p problem.Problem
			require.NoError(t, json.Unmarshal(w.Body.Bytes(), &p))
			assert.Equal(t, c.status, w.Code)
			assert.Equal(t, c.status, p.Status)
			assert.Equal(t, c.resource, p.Resource)
			assert.Equal(t, "application/problem+json", w.Header().Get("Content-Type"))
			assert.Equal(t, c.status == http.StatusServiceUnavailable, w.Header().Get("Retry-After") != "")
			assert.NotContains(t, p.Detail, internal.Error())
		})
	}
}

func TestRetryAfterHasJitterUnlessADependencyChoseIt(t *testing.T) {
	for want, err := range map[string]error{
		"1 2 3": &gate.Rejection{Resource: "db", Reason: gate.QueueFull},
		"3 2 1": &outbound.Failure{Outcome: outbound.Shed},
		"7":     &outbound.Failure{Outcome: outbound.Shed, RetryAfter: 6500 * time.Millisecond},
	} {
		seen := map[string]bool{}
		for range 200 {
			w := httptest.NewRecorder()
			problem.Write(w, httptest.NewRequest(http.MethodGet, "/", nil), err)
			seen[w.Header().Get("Retry-After")] = true
		}
		assert.ElementsMatch(t, strings.Fields(want), slices.Collect(maps.Keys(seen)), err)
	}
}
