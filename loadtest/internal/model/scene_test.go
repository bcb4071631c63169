package model

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/spec"
)

func scenePlan(t *testing.T, request, settings string) spec.Plan {
	stream := open(request, 100, 2*s)
	stream.Name = "customers"
	return spec.Plan{Duration: 12 * s, Settings: parseSettings(t, settings), Streams: []spec.Stream{stream}}
}

// heldAtCall returns the first call on a path, and the gates that are held while it is made.
func heldAtCall(path SceneStep) (call *SceneStep, held []string) {
	if path.Timeout != "" {
		return &path, nil
	}
	for _, in := range path.Inner {
		if call, held = heldAtCall(in); call != nil {
			if path.Gate != nil {
				held = append(held, path.Gate.Name)
			}
			return call, held
		}
	}
	return nil, nil
}

func TestAScenesPathHoldsAConnectionDuringTheCallOnlyWithOneTransaction(t *testing.T) {
	for mode, want := range map[string][]string{
		"one_tx":   {"order.payment", "order.outbound", "order.db", "order.workers"},
		"split_tx": {"order.payment", "order.outbound", "order.workers"},
	} {
		scene, needs := NewScene(scenePlan(t, "checkout", "order.checkout.mode="+mode))
		require.Empty(t, needs)
		call, held := heldAtCall(scene.Streams[0].Path)
		require.NotNil(t, call)
		assert.Equal(t, "order.payment.timeout", call.Timeout)
		assert.Equal(t, want, held, mode)
	}
}

func TestASceneNamesItsSettingsAndWhatFaultsDoToThem(t *testing.T) {
	plan := scenePlan(t, "checkout", "order.pool.size=10 payment.latency=200ms order.pool.min_idle=1")
	plan.Faults = []spec.Fault{{At: 4 * s, For: 2 * s, Set: parseSettings(t, "payment.latency=1s")}}
	scene, needs := NewScene(plan)
	require.Empty(t, needs)

	assert.InDelta(t, 10, scene.Settings["order.pool.size"], 0)
	assert.InDelta(t, 200, scene.Settings["payment.latency"], 0)
	assert.Equal(t, []SceneFaults{
		{At: 0, Set: map[string]float64{}},
		{At: 4000, Set: map[string]float64{"payment.latency": 1000}},
		{At: 6000, Set: map[string]float64{}},
	}, scene.Faults)
	assert.True(t, scene.Has("customers"))
	assert.True(t, scene.Has("order.payment.wait"), "a default is named too")
	assert.False(t, scene.Has("shipping.latency"), "a checkout does not call shipping")
}

func TestACallSaysWhatWouldActIfItFailed(t *testing.T) {
	for settings, want := range map[string]string{
		"order.inventory.breaker.enabled=false order.inventory.retry.max=0": "",
		"order.inventory.breaker.enabled=false order.inventory.retry.max=2": "retries",
		"order.inventory.breaker.enabled=true":                              "a circuit breaker",
	} {
		scene, needs := NewScene(scenePlan(t, "summary", settings))
		require.Empty(t, needs)
		call, _ := heldAtCall(scene.Streams[0].Path)
		assert.Equal(t, want, call.OnFailure, settings)
	}
}

func TestAPlanThatTakesMoreThanGatesHasNoSceneAndSaysWhy(t *testing.T) {
	set := func(pairs string) func(*spec.Plan) {
		return func(p *spec.Plan) { p.Settings = parseSettings(t, pairs) }
	}
	later := func(pairs string) func(*spec.Plan) {
		return func(p *spec.Plan) { p.Faults = []spec.Fault{{At: 4 * s, Set: parseSettings(t, pairs)}} }
	}
	for _, c := range []struct {
		want   string
		change func(*spec.Plan)
	}{
		{"replicas", func(p *spec.Plan) { p.Replicas = 2 }},
		{"PostgreSQL's own limit", func(p *spec.Plan) { p.MaxConnections = 50 }},
		{"a fault that does more", func(p *spec.Plan) { p.Faults = []spec.Fault{{At: s, Session: &spec.Session{}}} }},
		{"what a login request does", func(p *spec.Plan) { p.Streams[0].Request = "login" }},
		{"clients that retry", func(p *spec.Plan) { p.Streams[0].Client.Retries = 1 }},
		{"a proxy", func(p *spec.Plan) { p.Streams[0].ViaNginx = true }},
		{"a rate that changes", func(p *spec.Plan) { p.Streams[0].RampTo = 200 }},
		{"a limit that adapts", set("order.payment.adaptive.enabled=true")},
		{"priorities", set("order.priority.enabled=true")},
		{"leak", set("order.checkout.mode=no_release")},
		{"a tail", set("payment.latency=100ms payment.latency_p99=1s")},
		{"the setting order.sessions.size", set("order.sessions.size=10")},
		{"errors", later("payment.error_rate=0.5")},
		{"a change of order.checkout.mode", later("order.checkout.mode=one_tx")},
	} {
		plan := scenePlan(t, "checkout", "")
		c.change(&plan)
		scene, needs := NewScene(plan)
		assert.Nil(t, scene, c.want)
		assert.Contains(t, needs, c.want)
	}
}
