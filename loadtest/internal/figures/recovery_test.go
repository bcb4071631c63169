package figures

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/spec"
)

// answered records 10 s of a stream, in which answer gives the end and the outcome of a request that is due then.
func answered(s spec.Stream, answer func(due time.Duration) (time.Duration, load.Outcome)) *Recording {
	s.Name, s.Until = "reads", 10*time.Second
	r := NewRecording(spec.Plan{Duration: s.Until, Streams: []spec.Stream{s}})
	for n, due := range s.Schedule().Times {
		if end, outcome := answer(due); end < s.Until {
			r.AddSample(load.Sample{Number: n, End: end, Latency: end - due, Outcome: outcome})
		}
	}
	return r
}

func TestOfferedIsWhatWasScheduledInEachStep(t *testing.T) {
	for _, s := range []spec.Stream{{Rate: 40, Random: true}, {Rate: 10, RampTo: 90}} {
		r := answered(s, func(due time.Duration) (time.Duration, load.Outcome) { return due, load.Good })
		series := r.Timeline(nil)
		require.Equal(t, []string{"offered", "goodput"}, []string{series[0].Name, series[1].Name})
		assert.Equal(t, series[1].Values, series[0].Values)
		assert.NotEqual(t, series[0].Values[0], series[0].Values[19])
	}
}

func TestChanceInArrivalsDoesNotMoveARecovery(t *testing.T) {
	const latency, mended = 300 * ms, 5 * time.Second
	w := spec.Window{From: 2 * time.Second, To: 10 * time.Second}
	recovery := func(s spec.Stream, answer func(time.Duration) (time.Duration, load.Outcome)) *float64 {
		return answered(s, answer).recovery(0, w)
	}
	failsUntil := func(end time.Duration) func(time.Duration) (time.Duration, load.Outcome) {
		return func(due time.Duration) (time.Duration, load.Outcome) {
			if due < end {
				return due + latency, load.Failed
			}
			return due + latency, load.Good
		}
	}
	stalls := func(from, to time.Duration) func(time.Duration) (time.Duration, load.Outcome) {
		return func(due time.Duration) (time.Duration, load.Outcome) {
			if from <= due && due < to {
				due = to
			}
			return due + latency, load.Good
		}
	}
	for seed := range uint64(20) {
		for _, s := range []spec.Stream{{Rate: 20, Random: true, Seed: seed}, {Rate: 200, Random: true, Seed: seed}, {Rate: 20, RampTo: 200}} {
			for want, got := range map[float64]*float64{
				0.3: recovery(s, failsUntil(0)),
				3.3: recovery(s, failsUntil(mended)),
				4.3: recovery(s, stalls(w.From, mended+time.Second)),
			} {
				require.NotNil(t, got, s)
				assert.InDelta(t, want+0.25, *got, 0.26, s)
			}
			assert.Nil(t, recovery(s, failsUntil(time.Hour)), s)
			assert.Nil(t, recovery(s, stalls(mended, time.Hour)), s)
		}
		late := recovery(spec.Stream{Rate: 200, Random: true, Seed: seed}, stalls(3*time.Second, mended))
		require.NotNil(t, late)
		assert.InDelta(t, 3.3, *late, 0.01)
	}
}
