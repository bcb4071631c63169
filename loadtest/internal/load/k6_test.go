package load_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/spec"
	"headroom/services/labkit/harness/procgroup"
)

func driver(t *testing.T) load.Driver {
	program, _, err := load.FindK6()
	require.NoError(t, err)
	group, err := procgroup.New()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, group.Close()) })
	return load.Driver{Program: program, Group: group}
}

func everyService(url string) map[string]string {
	return map[string]string{"ORDER_URL": url, "AUTH_URL": url, "TOOLS_URL": url}
}

// patient is a limit that only a broken test reaches, since k6 exits once its last request has ended.
const patient = time.Minute

// outcomes sends a second of each stream to handler, and counts those that end within limit, by stream.
func outcomes(t *testing.T, limit time.Duration, handler http.HandlerFunc, streams ...spec.Stream) map[string]map[load.Outcome]int {
	server := httptest.NewServer(handler)
	defer server.Close()
	counts := map[string]map[load.Outcome]int{}
	for i := range streams {
		streams[i].Rate, streams[i].Until = 10, time.Second
		counts[streams[i].Name] = map[load.Outcome]int{}
	}
	require.NoError(t, driver(t).Run(t.Context(), load.Load{
		URLs: everyService(server.URL), Tokens: []string{"token"}, Streams: streams, Duration: limit,
		OnStart:  func(time.Time) {},
		OnSample: func(s load.Sample) { counts[streams[s.Stream].Name][s.Outcome]++ },
	}))
	return counts
}

func TestEveryKindOfRequestFailsAWrongBody(t *testing.T) {
	var streams []spec.Stream
	for kind := range spec.Kinds {
		streams = append(streams, spec.Stream{Name: kind, Request: kind, Deadline: time.Minute})
	}
	var requests atomic.Int64
	counts := outcomes(t, patient, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if r.Method == http.MethodPost {
			w.WriteHeader(http.StatusCreated)
		}
		fmt.Fprint(w, `{"id":5000,"status":"paid","total_cents":1,"items":[{}],"order":{"id":1}}`)
	}, streams...)

	var samples int
	for kind, count := range counts {
		assert.Len(t, count, 1, kind)
		assert.Positive(t, count[load.Failed], kind)
		samples += count[load.Failed]
	}
	assert.EqualValues(t, requests.Load(), samples)
}

func TestOnlyARightAnswerInTimeIsGood(t *testing.T) {
	counts := outcomes(t, patient, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/health":
			fmt.Fprint(w, `{"status":"ok"}`)
		case r.Method == http.MethodPost && r.Header.Get("Authorization") == "Bearer token":
			w.WriteHeader(http.StatusAccepted)
		case strings.HasSuffix(r.URL.Path, "/summary"):
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			<-r.Context().Done()
		}
	},
		spec.Stream{Name: "good", Request: "health", Deadline: time.Minute},
		spec.Stream{Name: "pending", Request: "checkout", Deadline: time.Minute},
		spec.Stream{Name: "shed", Request: "summary", Deadline: time.Minute},
		spec.Stream{Name: "late", Request: "read", Deadline: 50 * time.Millisecond},
	)
	for name, outcome := range map[string]load.Outcome{"good": load.Good, "pending": load.Pending, "shed": load.Shed, "late": load.Failed} {
		assert.Len(t, counts[name], 1, name)
		assert.Positive(t, counts[name][outcome], name)
	}
}

func TestUnfinishedRequestsAreAbandoned(t *testing.T) {
	counts := outcomes(t, time.Second, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		spec.Stream{Name: "abandoned", Request: "read", Deadline: patient})
	assert.Empty(t, counts["abandoned"])
}

func TestEndingTheContextEndsALongLoad(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := driver(t).Run(ctx, load.Load{
		URLs: everyService(server.URL), Tokens: []string{"token"}, Duration: time.Minute,
		Streams:  []spec.Stream{{Name: "users", Request: "health", Users: 1, Think: time.Second, Deadline: time.Second, Until: time.Minute}},
		OnStart:  func(time.Time) {},
		OnSample: func(load.Sample) { cancel() },
	})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestOnlyAClientThatIgnoresRetryAfterComesBackAtOnce(t *testing.T) {
	var eager, polite atomic.Int64
	counts := outcomes(t, patient, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/health" {
			eager.Add(1)
		} else {
			polite.Add(1)
		}
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusServiceUnavailable)
	},
		spec.Stream{Name: "eager", Request: "health", Deadline: patient, Client: spec.Client{Retries: 3}},
		spec.Stream{Name: "polite", Request: "read", Deadline: patient, Client: spec.Client{Retries: 3, RetryAfter: true}},
	)
	require.Positive(t, counts["eager"][load.Shed])
	assert.EqualValues(t, 4*counts["eager"][load.Shed], eager.Load())
	assert.EqualValues(t, counts["polite"][load.Shed], polite.Load(), "the wait would pass the deadline")
}

// stoppedAtStart drives the real k6, which is stopped for a second as it says that its load starts.
func stoppedAtStart(t *testing.T) load.Driver {
	d, dir := driver(t), t.TempDir()
	script := fmt.Sprintf(`#!/bin/sh
[ "$1" = run ] || exec %[1]q "$@"
mkfifo log
while read -r line; do
	case $line in @start*) kill -STOP $$; sleep 1; kill -CONT $$ ;; esac
	echo "$line"
done <log >&2 &
exec %[1]q "$@" 2>log
`, d.Program)
	d.Program = filepath.Join(dir, "k6")
	require.NoError(t, os.WriteFile(d.Program, []byte(script), 0o700))
	return d
}

func TestK6ReportsThatItWasStopped(t *testing.T) {
	d := stoppedAtStart(t)
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var stalls []load.Stall
	err := d.Run(ctx, load.Load{
		URLs: everyService(server.URL), Tokens: []string{"token"}, Duration: patient,
		Streams: []spec.Stream{{Name: "probes", Request: "health", Rate: 1, Deadline: time.Second, Until: time.Second}},
		OnStart: func(time.Time) {}, OnSample: func(load.Sample) {},
		OnStall: func(s load.Stall) {
			if stalls = append(stalls, s); s.Length >= time.Second/2 {
				cancel()
			}
		},
	})
	require.ErrorIs(t, err, context.Canceled)
	assert.True(t, slices.ContainsFunc(stalls, func(s load.Stall) bool { return s.Length >= time.Second/2 }))
}

func TestOnlyAWholeStreamedAnswerIsGood(t *testing.T) {
	for outcome, last := range map[load.Outcome]string{load.Good: `{"done":true,"order_id":%s}`, load.Failed: `{"text":"%s"}`} {
		counts := outcomes(t, patient, func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, "data: {\"text\":\"Order \"}\n\ndata: "+last+"\n\n", strings.Split(r.URL.Path, "/")[3])
		}, spec.Stream{Name: "questions", Request: "explanation", Deadline: time.Minute})
		assert.Len(t, counts["questions"], 1, last)
		assert.Positive(t, counts["questions"][outcome], last)
	}
}
