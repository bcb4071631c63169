package model

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/spec"
)

const s = time.Second

var none = math.NaN()

func parseSettings(t *testing.T, pairs string) map[string]string {
	values := map[string]string{}
	for pair := range strings.FieldsSeq(pairs) {
		name, value, _ := strings.Cut(pair, "=")
		_, err := catalog.Parse(name, value)
		require.NoError(t, err)
		values[name] = value
	}
	return values
}

func open(request string, rate float64, deadline time.Duration) spec.Stream {
	return spec.Stream{Request: request, Rate: rate, Deadline: deadline, Until: 12 * s}
}

func TestGoodputIsSetByTheTightestGateOrIsNotPredicted(t *testing.T) {
	const (
		patient = "order.pool.size=10 order.pool.acquire_timeout=30s order.pool.queue_limit=0 order.request.deadline=30s payment.latency=200ms payment.slots=0 "
		oneTx   = patient + "order.checkout.mode=one_tx "
		slowing = "payment.slots=40 payment.queue_limit=0 payment.latency=100ms order.payment.timeout=1500ms order.payment.breaker.enabled=false "
		noLimit = slowing + "order.payment.permits=0 "
		slowed  = "payment.latency=800ms"
		fanOut  = "inventory.latency=400ms shipping.latency=500ms loyalty.latency=300ms inventory.slots=0 shipping.slots=0 loyalty.slots=0 " +
			"order.inventory.permits=40 order.shipping.permits=40 order.loyalty.permits=40 "
	)
	shop := []spec.Stream{open("checkout", 100, 30*s), open("read", 20, 30*s)}
	mixed := []spec.Stream{open("checkout", 100, 2*s), open("summary", 20, 2*s)}
	probed := []spec.Stream{open("checkout", 100, 30*s), open("health", 10, 30*s)}
	summaries := []spec.Stream{open("summary", 500, 2*s)}
	users := []spec.Stream{{Request: "checkout", Users: 100, Think: 800 * time.Millisecond, Deadline: 30 * s, Until: 12 * s}}

	for name, c := range map[string]struct {
		settings, fault string
		streams         []spec.Stream
		want            []float64
	}{
		"nothing is saturated":              {patient, "", shop, []float64{100, 20}},
		"a queue is shared in proportion":   {oneTx, "", shop, []float64{49.2, 9.8}},
		"a fault changes the hold time":     {oneTx, "payment.latency=600ms", shop, []float64{16.6, 3.3}},
		"a queue outgrows the deadline":     {oneTx + "order.request.deadline=2s", "", shop, []float64{none, none}},
		"a short wait bounds the queue":     {oneTx + "order.request.deadline=2s order.pool.acquire_timeout=250ms", "", shop, []float64{49.2, 9.8}},
		"an old backlog is draining":        {oneTx, "payment.latency=95ms", shop, []float64{none, none}},
		"a provider drowns":                 {noLimit, slowed, mixed, []float64{0, 20}},
		"a breaker lets it up for air":      {noLimit + "order.payment.breaker.enabled=true", slowed, mixed, []float64{none, 20}},
		"clients leave before it can trip":  {noLimit + "order.payment.breaker.enabled=true order.payment.timeout=9s", slowed, mixed, []float64{0, 20}},
		"a bulkhead spares the others":      {slowing, slowed, mixed, []float64{49.9, 20}},
		"permits bound a provider's queue":  {slowing + "payment.slots=30", slowed, mixed, []float64{37.5, 20}},
		"a shared limit starves the others": {noLimit + "order.outbound.permits=40 order.outbound.wait=75ms", slowed, mixed, []float64{48.5, none}},
		"a call is slower than its timeout": {slowing + "payment.latency=1600ms order.payment.permits=0 payment.slots=0", "", mixed, []float64{0, 20}},
		"errors":                            {patient + "payment.error_rate=0.1", "", shop, []float64{none, 20}},
		"bare bulkheads waste permits":      {fanOut + "order.summary.admission=false", "", summaries, []float64{none}},
		"admission keeps within them":       {fanOut + "order.summary.admission=true", "", summaries, []float64{80}},
		"health waits for a worker too":     {patient + "order.workers.limit=10 order.workers.wait=30s", "", probed, []float64{49.3, 4.9}},
		"hung calls keep their permits":     {patient + "payment.latency=20s order.payment.timeout=30s", "payment.latency=1ms", shop[:1], []float64{none}},
		"users think":                       {patient, "", users, []float64{99.7}},
		"users queue":                       {oneTx, "", users, []float64{49.3}},
	} {
		t.Run(name, func(t *testing.T) {
			plan := spec.Plan{
				Duration: 12 * s, Streams: c.streams, Settings: parseSettings(t, c.settings),
				Faults: []spec.Fault{{At: 3 * s, Set: parseSettings(t, c.fault)}},
			}
			for i, got := range Goodput(plan, spec.Window{From: 8 * s, To: 12 * s}) {
				if math.IsNaN(c.want[i]) {
					assert.Nil(t, got, "stream %d", i)
				} else if assert.NotNil(t, got, "stream %d", i) {
					assert.InDelta(t, c.want[i], *got, 0.03*c.want[i], "stream %d", i)
				}
			}
		})
	}
}

func TestAStreamCountsOnlyWhileItRuns(t *testing.T) {
	late := open("read", 100, s)
	late.From = 9 * s
	got := Goodput(spec.Plan{Duration: 12 * s, Streams: []spec.Stream{late}}, spec.Window{From: 8 * s, To: 12 * s})
	assert.InDelta(t, 75, *got[0], 1e-9)
}

func TestACeilingIsSlotsOverHoldTime(t *testing.T) {
	plan := spec.Plan{
		Duration: 12 * s, Streams: []spec.Stream{open("checkout", 1, s)},
		Settings: parseSettings(t, "payment.slots=20 payment.latency=400ms order.outbound.permits=0"),
	}
	w := spec.Window{To: 12 * s}
	assert.InDelta(t, 50, *Ceiling(plan, "payment.capacity", w), 1e-9)
	assert.Nil(t, Ceiling(plan, "order.outbound", w), "unlimited")
	assert.Nil(t, Ceiling(plan, "order.shipping", w), "unused")
}

func TestEveryGateOfTheModelExists(t *testing.T) {
	gates := catalog.GateNames()
	c := configAt(spec.Plan{}, 0)
	for kind, request := range requests {
		assert.Contains(t, spec.Kinds, kind)
		for _, d := range flatten(c.serve("order", request(c))).demands {
			assert.Contains(t, gates, d.name)
		}
	}
}
