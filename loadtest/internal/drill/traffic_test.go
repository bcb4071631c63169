package drill

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/load"
	"headroom/services/labkit/harness/freeport"
	"headroom/services/labkit/harness/procgroup"
)

func testDriver(t *testing.T) load.Driver {
	program, _, err := load.FindK6()
	require.NoError(t, err)
	group, err := procgroup.New()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, group.Close()) })
	return load.Driver{Program: program, Group: group}
}

func testTraffic(t *testing.T, deadline time.Duration, requests ...file.Request) *traffic {
	sending, err := startTraffic(t.Context(), testDriver(t), requests, deadline)
	require.NoError(t, err)
	t.Cleanup(func() { _ = sending.stop() })
	return sending
}

func endedOf(sending *traffic, request int) []exchange {
	return slices.DeleteFunc(sending.exchanges(), func(e exchange) bool { return e.request != request || e.ended.IsZero() })
}

func TestTrafficSendsOnlyWhatTheFileSays(t *testing.T) {
	// Longer than one environment variable, and a trap for anything that takes it for script.
	text := "`${exec}` \"é\" $& \\n \x00 " + strings.Repeat("x", 150_000)
	var mu sync.Mutex
	keys := map[string]int{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the load was stopped
		}
		key := r.Header.Get("Idempotency-Key")
		assert.Regexp(t, `^[0-9a-f-]{36}$`, key)
		assert.Equal(t, "PUT /orders/"+key+"?q=a%20b", r.Method+" "+r.RequestURI)
		assert.True(t, key+text+key == string(body), "the body is the file's, with the same fresh value")
		assert.Empty(t, r.Cookies())
		mu.Lock()
		keys[key]++
		mu.Unlock()
		w.Header().Set("Set-Cookie", "session=1; Path=/")
		http.Redirect(w, r, "/elsewhere", http.StatusFound)
	}))
	defer server.Close()

	sending := testTraffic(t, time.Minute, file.Request{
		Method: http.MethodPut, URL: server.URL + "/orders/{{fresh}}?q=a%20b", Rate: 12.5,
		Headers: map[string]string{"Idempotency-Key": file.Fresh}, Body: file.Fresh + text + file.Fresh,
	})
	eventually(t, func() bool { return len(endedOf(sending, 0)) >= 5 })
	require.NoError(t, sending.stop())
	server.Close()
	for _, e := range endedOf(sending, 0) {
		assert.Equal(t, http.StatusFound, e.status)
		assert.Empty(t, e.failure)
	}
	assert.GreaterOrEqual(t, len(keys), 5)
	for _, times := range keys {
		assert.Equal(t, 1, times)
	}
}

func TestTrafficKeepsItsRateWhileNothingIsAnswered(t *testing.T) {
	service := testStandIn(t.Context(), t, "")
	service.set(hung())
	sending := testTraffic(t, time.Minute, file.Request{Method: http.MethodGet, URL: "http://" + service.address, Rate: 400})
	eventually(t, func() bool { return service.inFlight() >= 300 && len(sending.exchanges()) >= 300 })
	assert.Empty(t, endedOf(sending, 0))
	if log := sending.exchanges(); len(sending.skipped()) == 0 {
		due := func(e exchange) time.Time { return e.sent.Add(-e.lateness) }
		assert.WithinDuration(t, due(log[0]).Add(500*time.Millisecond), due(log[200]), 2*time.Millisecond)
	}

	service.set(normal())
	eventually(t, func() bool { return len(endedOf(sending, 0)) >= 300 })
	require.NoError(t, sending.stop())
}

func TestTrafficSaysWhyARequestGotNoAnswer(t *testing.T) {
	service := testStandIn(t.Context(), t, "")
	service.set(hung())
	unused, err := freeport.Reserve(1)
	require.NoError(t, err)
	defer unused.Release()
	sending := testTraffic(t, 500*time.Millisecond,
		healthRequest("http://"+service.address+"/refused"), healthRequest("http://"+freeport.Addr(unused.Ports[0])+"/timeout"))
	for request, want := range []load.Failure{load.TimedOut, load.Refused} {
		eventually(t, func() bool {
			return slices.ContainsFunc(endedOf(sending, request), func(e exchange) bool { return e.status == 0 && e.failure == want })
		})
	}
}

func TestTrafficEndsWithItsContext(t *testing.T) {
	service := testStandIn(t.Context(), t, "")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	sending, err := startTraffic(ctx, testDriver(t), []file.Request{healthRequest("http://" + service.address)}, time.Minute)
	require.NoError(t, err)
	interrupt()
	<-sending.done
	assert.ErrorIs(t, sending.stop(), context.Canceled)
}
