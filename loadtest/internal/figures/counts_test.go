package figures

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/scrape"
	"headroom/loadtest/internal/spec"
)

func TestWindowsChartsAndCountsHaveTheSameRequests(t *testing.T) {
	r, random := NewRecording(plan), rand.New(rand.NewPCG(1, 2))
	names := map[load.Outcome]string{load.Good: "goodput", load.Shed: "shed", load.Pending: "pending", load.Failed: "failed"}
	kinds, sent := []load.Outcome{load.Good, load.Shed, load.Pending, load.Failed}, map[string]float64{}
	for range 1000 { // many end exactly on an edge
		outcome := kinds[random.IntN(len(kinds))]
		r.AddSample(load.Sample{End: time.Duration(random.IntN(80)) * 50 * ms, Outcome: outcome})
		sent[names[outcome]]++
	}
	windows := []spec.Window{{From: 700 * ms, To: 2200 * ms}, {From: 2000 * ms, To: 3900 * ms}}
	counted := func(w spec.Window) map[string]float64 {
		n := map[string]float64{}
		for _, c := range r.Counts(windows) {
			if w.From.Seconds() <= c.From && c.To <= w.To.Seconds() {
				for name, count := range map[string]int{"goodput": c.Good, "shed": c.Shed, "pending": c.Pending, "failed": c.Failed} {
					n[name] += float64(count)
				}
			}
		}
		return n
	}

	assert.Equal(t, sent, counted(spec.Window{To: plan.Duration}))
	for _, w := range windows {
		for name, n := range counted(w) {
			assert.InDelta(t, n, *streamFigures[name](r.Measured(0, w))*w.Seconds(), 1e-9, name)
		}
	}
	charted := map[string]float64{}
	for _, s := range r.Timeline(nil) {
		if s.Unit == spec.PerSecond && !s.Reference {
			for _, value := range s.Values {
				charted[s.Name] += *value * s.Step
			}
		}
	}
	assert.Equal(t, sent, charted)
}

func TestRecoveryIsNeverBeforeTheFirstGoodAnswer(t *testing.T) {
	r := NewRecording(plan)
	assert.Nil(t, read(t, r, "reads.recovery_s"))
	for end := 1600 * ms; end < 3*time.Second; end += 40 * ms { // a backlog that makes up for the first 600 ms
		r.AddSample(load.Sample{End: end})
	}
	assert.InDelta(t, 0.6, *read(t, r, "reads.recovery_s"), 1e-9)

	stuck := spec.Plan{Duration: plan.Duration, Streams: []spec.Stream{{Name: "reads", Users: 5, Until: plan.Duration}}}
	assert.Nil(t, read(t, NewRecording(stuck), "reads.recovery_s"), "users who all wait offer nothing, and have not recovered")
}

func TestARateCountsToTheWindowsEdgeAndSurvivesARestart(t *testing.T) {
	for _, totals := range [][]int{{0, 0, 0, 0, 8}, {50, 54, 0, 2, 4}} {
		r := NewRecording(plan)
		for i, total := range totals {
			metrics, err := scrape.Parse(fmt.Appendf(nil, "# TYPE headroom_pool_pings_total counter\nheadroom_pool_pings_total %d\n", total))
			require.NoError(t, err)
			r.AddScrape("order", 1005*ms+time.Duration(i)*500*ms, metrics)
		}
		assert.InDelta(t, 4, *read(t, r, "order.pings"), 1e-9)
	}
}

func TestABurstAtTheStartOfAWindowIsItsPeak(t *testing.T) {
	r := NewRecording(plan)
	for i, peak := range []int{0, 24, 24, 1} {
		metrics, err := scrape.Parse(fmt.Appendf(nil, "# TYPE headroom_gate_in_use_peak gauge\nheadroom_gate_in_use_peak{resource=\"db\"} %d\n", peak))
		require.NoError(t, err)
		r.AddScrape("order", window.From+time.Duration(i)*500*ms, metrics)
	}
	assert.InDelta(t, 24, *read(t, r, "order.db.peak_in_use"), 0)
}
