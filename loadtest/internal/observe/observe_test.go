package observe

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/stack"
)

// scripted is a stack of one service and no database, whose metrics depend on how often they were read.
func scripted(t *testing.T, metrics func(reading int64) string) (_ *stack.Stack, readings *atomic.Int64) {
	readings = new(atomic.Int64)
	admin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/metrics" {
			fmt.Fprint(w, metrics(readings.Add(1)))
		}
	}))
	t.Cleanup(admin.Close)
	return &stack.Stack{Database: "host=" + t.TempDir(), Services: map[string]stack.Endpoint{"order": {Admin: admin.URL}}}, readings
}

func gauge(name, labels string, value int64) string {
	return fmt.Sprintf("# TYPE %s gauge\n%[1]s{%s} %d\n", name, labels, value)
}

func TestAChangeOfASettingMakesItLookAgainButNotForEver(t *testing.T) {
	const perLook = 1 + fewestSamples/2 + 1 // one to settle, and the fewest that Watch takes
	for lastChange, want := range map[int64]struct {
		looks   int64
		changed []string
	}{1: {1, nil}, 3: {2, nil}, 1000: {3, []string{"order.pool.size"}}} {
		s, readings := scripted(t, func(reading int64) string {
			return gauge("headroom_setting_changed_timestamp_seconds", `setting="pool.size"`, min(reading, lastChange))
		})
		o, err := WatchSteady(t.Context(), s, 0)
		require.NoError(t, err)
		assert.Equal(t, want.changed, o.Changed)
		assert.Equal(t, want.looks*perLook, readings.Load())
	}
}

func TestARestartAndALackOfGatesAreNoticed(t *testing.T) {
	requests := func(route string, n int64) string {
		return fmt.Sprintf("# TYPE %s histogram\n%[1]s_count{http_route=%q} %d\n", "http_server_request_duration_seconds", route, n)
	}
	for _, c := range []struct {
		metrics func(int64) string
		want    result.ObservedService
		routes  int
	}{
		{func(n int64) string { return gauge("process_start_time_seconds", "", n) }, result.ObservedService{Restarted: true, NoGates: true}, 0},
		{func(n int64) string { return requests("/a", 100-n) }, result.ObservedService{Restarted: true, NoGates: true}, 0},
		{func(n int64) string { return requests("/a", n) }, result.ObservedService{NoGates: true}, 1},
		{func(n int64) string { return requests("/health", n) + gauge("headroom_gate_limit", "", 0) }, result.ObservedService{}, 0},
	} {
		s, _ := scripted(t, c.metrics)
		o, err := Watch(t.Context(), s, 0)
		require.NoError(t, err)
		assert.Equal(t, c.want, o.Services["order"])
		assert.Len(t, o.Answers, c.routes)
	}
}
