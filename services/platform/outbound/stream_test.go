package outbound

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/platform/gate"
)

const event, events = "data: word\n\n", 10

// serveEvents is slow to begin, and takes five minutes in all.
func serveEvents(w http.ResponseWriter, r *http.Request) {
	for range events {
		select {
		case <-r.Context().Done():
			return
		case <-time.After(30 * time.Second):
		}
		_, _ = io.WriteString(w, event)
		w.(http.Flusher).Flush()
	}
	switch r.URL.Path {
	case "/events-then-hang":
		<-r.Context().Done()
	case "/events-then-drop":
		panic(http.ErrAbortHandler)
	}
}

func (d *dependency) open(ctx context.Context, t *testing.T, path string) *Stream {
	t.Helper()
	stream, err := d.Stream(ctx, Request{Method: http.MethodPost, Path: path, Body: map[string]string{"prompt": "hello"}})
	require.NoError(t, err)
	return stream
}

func (d *dependency) counted() (all []Outcome) {
	for i, outcome := range outcomes {
		for range d.counts.calls[i].Load() {
			all = append(all, outcome)
		}
	}
	return all
}

func TestAStreamIsCountedWhenItsBodyEnds(t *testing.T) {
	for path, want := range map[string]Outcome{"/events": Answered, "/events-then-hang": TimedOut, "/events-then-drop": Failed} {
		withDependency(t, Config{Bulkhead: gate.Config{Limit: 1}}, func(t *testing.T, d *dependency) {
			stream := d.open(t.Context(), t, path)
			time.Sleep(time.Hour) // a slow reader is not an idle dependency
			assert.Empty(t, d.counted())
			assert.Equal(t, gate.WaitExceeded, d.get(t.Context(), "/200"))

			body, err := io.ReadAll(stream)
			assert.Equal(t, strings.Repeat(event, events), string(body))
			assert.Equal(t, want == Answered, err == nil, err)
			require.NoError(t, stream.Close())
			require.NoError(t, stream.Close())
			assert.Equal(t, []Outcome{want}, d.counted())
			assert.Zero(t, d.meter.Stats().InUse)
		})
	}
}

func TestAStreamThatCannotBeginReturnsItsPermit(t *testing.T) {
	for path, want := range map[string]Outcome{"/hang": TimedOut, "/drop": Failed, "/500": Failed, "/429": Shed} {
		withDependency(t, Config{Retry: RetryConfig{Max: 3}}, func(t *testing.T, d *dependency) {
			_, err := d.Stream(t.Context(), Request{Method: http.MethodPost, Path: path})
			assert.ErrorAs(t, err, new(*Failure))
			assert.Equal(t, []Outcome{want}, d.counted())
			assert.Zero(t, d.meter.Stats().InUse)
		})
	}
}

func TestACallerWhoLeavesOrHasReadEnoughEndsTheStream(t *testing.T) {
	withDependency(t, Config{}, func(t *testing.T, d *dependency) {
		_, err := io.ReadAll(d.open(leavingAfter(t, 100*time.Second), t, "/events"))
		assert.ErrorIs(t, err, context.Canceled)
		require.NoError(t, d.open(t.Context(), t, "/events").Close())
		assert.Equal(t, []Outcome{Answered, CallerLeft}, d.counted())
		assert.Zero(t, d.meter.Stats().InUse)
	})
}

func TestBrokenStreamsOpenTheBreakerAndAProbesFirstBytesCloseIt(t *testing.T) {
	withDependency(t, guarded, func(t *testing.T, d *dependency) {
		for range 2 {
			stream := d.open(t.Context(), t, "/events-then-drop")
			_, err := io.ReadAll(stream)
			require.Error(t, err)
			require.NoError(t, stream.Close())
		}
		require.Equal(t, gate.BreakerOpen, d.get(t.Context(), "/200"))
		time.Sleep(guarded.Breaker.Delay)
		probe := d.open(t.Context(), t, "/events")
		defer probe.Close()
		assert.Equal(t, gate.BreakerOpen, d.get(t.Context(), "/200"))
		_, err := probe.Read(make([]byte, 1))
		require.NoError(t, err)
		assert.Equal(t, Answered, d.get(t.Context(), "/200"))
	})
}

func TestDrainWaitsForStreamsUntilItsTimeIsUp(t *testing.T) {
	for grace, want := range map[time.Duration]Outcome{time.Hour: Answered, time.Minute: CallerLeft} {
		withDependency(t, Config{}, func(t *testing.T, d *dependency) {
			stream := d.open(t.Context(), t, "/events")
			go func() {
				defer stream.Close()
				_, _ = io.Copy(io.Discard, stream)
			}()
			synctest.Wait()
			d.Drain(within(t, grace))
			assert.Equal(t, []Outcome{want}, d.counted())
			assert.Zero(t, d.meter.Stats().InUse)
		})
	}
}
