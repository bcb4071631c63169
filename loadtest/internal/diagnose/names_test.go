package diagnose_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/diagnose"
	"headroom/loadtest/internal/observe"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/scrape"
	"headroom/loadtest/internal/stack/stacktest"
	"headroom/services/platform/gate"
)

const renamedPrefix = "renamed_"

// renamed gives every gate its kind, and another name unless it must have that of a service.
func renamed(o result.Observation) result.Observation {
	saved := o.Gates
	o.Gates = nil
	for _, g := range saved {
		rename := func(resource string) string {
			if diagnose.Kind(result.ObservedGate{Resource: resource}) == gate.Dependency {
				return resource
			}
			return renamedPrefix + resource
		}
		inside := map[string]float64{}
		for inner, share := range g.Inside {
			inside[rename(inner)] = share
		}
		g.Kind, g.Resource, g.Inside = string(diagnose.Kind(g)), rename(g.Resource), inside
		o.Gates = append(o.Gates, g)
	}
	return o
}

func TestTheServicesDeclareTheGatesThatADiagnosisExpects(t *testing.T) {
	var all []gate.Spec
	for _, service := range catalog.Services {
		for _, g := range service.Gates {
			all = append(all, g)
			if saved := diagnose.Kind(result.ObservedGate{Resource: g.Name}); saved != "" {
				assert.Equal(t, saved, g.Kind, "%s.%s is diagnosed one way in a recording, and another way live", service.Name, g.Name)
			}
			assert.Equal(t, service.Calls(catalog.Service{Name: g.Name}), g.Kind == gate.Dependency,
				"%s.%s: a bulkhead has the name of the service that it guards", service.Name, g.Name)
		}
	}
	assert.Subset(t, all, []gate.Spec{
		{Name: diagnose.PoolName, Kind: gate.Pool}, {Name: diagnose.CPUName, Kind: gate.CPU}, {Name: diagnose.ThreadsName, Kind: gate.Threads},
	})
}

func TestARunningStackHasTheGatesAndFunctionsThatADiagnosisReads(t *testing.T) {
	running := stacktest.Start(t, map[string]string{
		"order.pool.size": "1", "order.pool.acquire_timeout": "1m", "order.request.deadline": "1m",
		"order.payment.timeout": "1m", "order.reconcile.enabled": "false",
	})
	tokens, err := running.MintSessions(t.Context(), 1)
	require.NoError(t, err)
	id, err := stacktest.Buy(t.Context(), running.Stack, tokens[0], 1)
	require.NoError(t, err)

	var declared, reported []string
	for _, service := range catalog.Services {
		for _, g := range service.Gates {
			declared = append(declared, fmt.Sprint(service.Name, ".", g.Name, " ", g.Kind))
		}
		metrics, err := scrape.Read(t.Context(), running.Stack, service.Name)
		require.NoError(t, err)
		assert.Len(t, metrics.By("headroom_gate_limit", "resource"), len(service.Gates), service.Name)
	}
	for _, g := range observe.Summarise([]observe.Sample{observe.Take(t.Context(), running.Stack, nil)}).Gates {
		reported = append(reported, g.Name()+" "+g.Kind)
	}
	assert.ElementsMatch(t, declared, reported)

	// finds keeps three customers sending until an observation shows what is wanted.
	finds := func(settings map[string]string, send func(context.Context, int), check func(*assert.CollectT, result.Observation)) {
		require.NoError(t, running.Patch(t.Context(), settings))
		var customers sync.WaitGroup
		defer customers.Wait()
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		for n := range 3 {
			customers.Go(func() {
				for ticks := time.Tick(50 * time.Millisecond); ctx.Err() == nil; <-ticks {
					send(ctx, n+1)
				}
			})
		}
		require.EventuallyWithT(t, func(t *assert.CollectT) {
			o, err := observe.Watch(ctx, running.Stack, 0)
			require.NoError(t, err)
			for i := range o.Gates {
				o.Gates[i].Inside = nil // so that only the profile can tell
			}
			check(t, o)
		}, time.Minute, 50*time.Millisecond, "%v", settings)
	}
	buy := func(ctx context.Context, n int) { _, _ = stacktest.Buy(ctx, running.Stack, tokens[0], n) }
	diagnosed := func(want string) func(*assert.CollectT, result.Observation) {
		return func(t *assert.CollectT, o result.Observation) { assert.Equal(t, want, short(diagnose.Of(o)), o.Stacks) }
	}
	askFor := func(method, part string) func(context.Context, int) {
		return func(ctx context.Context, _ int) {
			request, _ := http.NewRequestWithContext(ctx, method, fmt.Sprintf("%s/api/orders/%d/%s", running.Services["order"].URL, id, part), nil)
			request.Header.Set("Authorization", "Bearer "+tokens[0])
			if response, err := http.DefaultClient.Do(request); err == nil {
				_, _ = io.Copy(io.Discard, response.Body)
				_ = response.Body.Close()
			}
		}
	}

	finds(map[string]string{"order.fault.device_latency": "500ms"}, askFor(http.MethodGet, "receipt"), func(t *assert.CollectT, o result.Observation) {
		assert.True(t, slices.ContainsFunc(o.Stacks, func(at result.Stack) bool { return at.Calls("receipt.Stamp") > 0 }), o.Stacks)
	})
	finds(map[string]string{"order.explanation.mode": "held"}, askFor(http.MethodPost, "explanation"), diagnosed("db held_by_stream"))
	finds(map[string]string{"order.checkout.mode": "second_connection"}, buy, diagnosed("db pool_deadlock"))
	finds(map[string]string{"order.checkout.mode": "one_tx", "payment.latency": "500ms"}, buy, diagnosed("db call_in_transaction"))
}
