package run

import (
	"context"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/observe"
	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/stack/stacktest"
	"headroom/services/labkit/harness/procgroup"
)

func TestMain(m *testing.M) { os.Exit(stacktest.Main(m)) }

// These tests wait for what they look for, where a lab looks at a set time.

func TestK6GetsAGoodAnswerFromTheStackForEachStream(t *testing.T) {
	running := stacktest.Start(t, nil)
	program, _, err := load.FindK6()
	require.NoError(t, err)
	group, err := procgroup.New()
	require.NoError(t, err)
	defer func() { assert.NoError(t, group.Close()) }()

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	sent := load.Load{Duration: time.Minute, OnStart: func(time.Time) {}}
	waiting := map[string]bool{}
	for _, kind := range []string{"checkout", "read", "summary", "health"} {
		waiting[kind] = true
		sent.Streams = append(sent.Streams, spec.Stream{
			Name: kind, Request: kind, Rate: 5, Deadline: 5 * time.Second, Until: time.Minute, ViaNginx: kind == "read",
		})
	}
	sent.OnSample = func(s load.Sample) {
		if s.Outcome == load.Good {
			delete(waiting, sent.Streams[s.Stream].Name)
		}
		if len(waiting) == 0 {
			cancel()
		}
	}
	require.ErrorIs(t, load.Driver{Program: program, Group: group}.RunOn(ctx, running.Stack, sent), context.Canceled)
	assert.Empty(t, waiting)
}

func TestProbesFindTheNetworkWaitsAndThenTheDeadlockThatAFaultCauses(t *testing.T) {
	running := stacktest.Start(t, map[string]string{
		"order.pool.size": "1", "order.pool.acquire_timeout": "30s", "order.pool.leak_threshold": "100ms",
		"order.request.deadline": "30s", "order.reconcile.enabled": "false", "payment.latency": "50ms",
	})
	tokens, err := running.MintSessions(t.Context(), 1)
	require.NoError(t, err)
	var customers sync.WaitGroup
	defer customers.Wait()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for n := range 4 {
		customers.Go(func() {
			every(ctx, 100*time.Millisecond, func() { _, _ = stacktest.Buy(ctx, running.Stack, tokens[0], n+1) })
		})
	}
	finds := func(probe string, figure int, atLeast float64, evidence string) {
		require.EventuallyWithT(t, func(t *assert.CollectT) {
			read, err := observe.Probes[probe].Take(ctx, running.Stack, time.Time{}, spec.Window{To: 300 * time.Millisecond})
			require.NoError(t, err)
			finding, err := read()
			require.NoError(t, err)
			assert.GreaterOrEqual(t, finding.Values[figure], atLeast)
			assert.Regexp(t, evidence, finding.Evidence.Text)
		}, time.Minute, 50*time.Millisecond, probe)
	}

	finds("blocked", 1, 1, `network [1-9]`)
	fault := spec.Fault{Set: map[string]string{"order.checkout.mode": "second_connection"}}
	require.NoError(t, trialOf(fault).injectFaults(ctx, running, time.Now()))
	finds("leaks", 0, 1, `checkout_second_connection\.go`)
	finds("goroutines", 0, 3, `dbpool\.\(\*Pool\)\.acquire`)
}
