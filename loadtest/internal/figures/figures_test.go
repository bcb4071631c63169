package figures

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/scrape"
	"headroom/loadtest/internal/spec"
)

const ms = time.Millisecond

var (
	plan = spec.Plan{
		Duration: 4 * time.Second,
		Streams:  []spec.Stream{{Name: "reads", Request: "read", Rate: 10, Deadline: time.Second, Until: 4 * time.Second}},
	}
	window = spec.Window{From: time.Second, To: 3 * time.Second}
)

func read(t *testing.T, r *Recording, name string) *float64 {
	figure, ok := Of(plan.Streams)[name]
	require.True(t, ok, name)
	return r.Read(figure, window)
}

func TestARequestCountsWhereItEndedAndShedOnesDoNotFlatterLatency(t *testing.T) {
	r := NewRecording(plan)
	for _, s := range []load.Sample{
		{End: 999 * ms, Latency: 900 * ms},
		{End: 1000 * ms, Latency: 10 * ms},
		{End: 2999 * ms, Latency: 20 * ms},
		{End: 3000 * ms, Latency: 900 * ms},
		{End: 2000 * ms, Latency: 30 * ms, Outcome: load.Failed},
		{End: 2000 * ms, Latency: 1 * ms, Outcome: load.Shed},
	} {
		r.AddSample(s)
	}
	for name, want := range map[string]float64{
		"offered": 10, "goodput": 1, "failed": 0.5, "shed": 0.5, "pending": 0, "p50_ms": 20, "p99_ms": 30, "shed_p99_ms": 1,
	} {
		assert.InDelta(t, want, *read(t, r, "reads."+name), 1e-9, name)
	}
}

func TestGateFiguresSeeOnlyTheirWindow(t *testing.T) {
	r := NewRecording(plan)
	for i, peak := range []int{99, 99, 99, 99, 99, 7, 99} {
		metrics, err := scrape.Parse(fmt.Appendf(nil, `# TYPE headroom_gate_in_use gauge
headroom_gate_in_use{resource="db"} 4
headroom_gate_in_use{resource="auth"} 50
# TYPE headroom_gate_in_use_peak gauge
headroom_gate_in_use_peak{resource="db"} %d
# TYPE headroom_gate_rejections_total counter
headroom_gate_rejections_total{resource="db",reason="full"} %[2]d
headroom_gate_rejections_total{resource="db",reason="timeout"} %[2]d
# TYPE headroom_gate_hold_seconds histogram
headroom_gate_hold_seconds_sum{resource="db"} %[2]d
headroom_gate_hold_seconds_count{resource="db"} %[2]d0
`, peak, i))
		require.NoError(t, err)
		r.AddScrape("order", time.Duration(i)*500*ms, metrics)
	}
	for name, want := range map[string]float64{"peak_in_use": 7, "mean_in_use": 4, "hold_ms": 100, "throughput": 20, "rejected": 4} {
		assert.InDelta(t, want, *read(t, r, "order.db."+name), 1e-9, name)
	}
}

func TestALimitThatFellIsShownAtItsHighestBesideThePeak(t *testing.T) {
	r := NewRecording(plan)
	for i, limit := range []int{99, 99, 44, 40, 30, 25, 9} {
		metrics, err := scrape.Parse(fmt.Appendf(nil, `# TYPE headroom_gate_in_use gauge
headroom_gate_in_use{resource="payment"} %d
# TYPE headroom_gate_limit gauge
headroom_gate_limit{resource="payment"} %d
`, limit-1, limit))
		require.NoError(t, err)
		r.AddScrape("order", time.Duration(i)*500*ms, metrics)
	}
	gate := r.Gate("order.payment", window)
	assert.Equal(t, []int{43, 44}, []int{gate.PeakInUse, gate.Limit})
	assert.InDelta(t, 25, *read(t, r, "order.payment.limit"), 0, "the figure is the limit as the window ends")
}

func TestWhatWasNotMeasuredHasNoValue(t *testing.T) {
	r := NewRecording(plan)
	for _, name := range []string{"reads.p99_ms", "order.db.hold_ms", "order.db.peak_in_use", "order.cpu", "order.memory_mb"} {
		assert.Nil(t, read(t, r, name), name)
	}
	r.AddFact("inspect.lock_queue", math.NaN())
	assert.Nil(t, r.fact("inspect.lock_queue"))
}

func TestGeneratorLagIgnoresAFewLateRequests(t *testing.T) {
	r := NewRecording(plan)
	for range 19 {
		r.AddSample(load.Sample{Lateness: ms})
	}
	r.AddSample(load.Sample{Lateness: time.Second})
	assert.Equal(t, ms, r.GeneratorLag(spec.Window{To: plan.Duration}))
	r.AddSample(load.Sample{Lateness: time.Second})
	assert.Equal(t, time.Second, r.GeneratorLag(spec.Window{To: plan.Duration}))
}
