package mystery

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/result"
)

// checked checks an incident with its own mend. inTrial changes the measurement that its trial is judged on.
func checked(t *testing.T, i Incident, inTrial func(*Measurement)) Recovery {
	r, err := i.Check(func(as Incident) (Measurement, error) {
		m := measured(as, i.Mend, 1)
		m.Streams = map[string]float64{}
		for _, s := range i.Streams {
			m.Streams[s.Name] = s.Rate
		}
		m.Observation.Gates = []result.ObservedGate{{Service: "order", Resource: i.trial.limit, Limit: 40, InUse: 40}}
		if as.Settings[i.trial.fault] == i.trial.worse {
			inTrial(&m)
		}
		return m, nil
	})
	require.NoError(t, err)
	return r
}

func TestATrialMakesTheFaultWorseAndAMendSurvivesIt(t *testing.T) {
	for seed := range uint64(400) {
		i := Draw(seed)
		require.True(t, checked(t, i, func(*Measurement) {}).Mended, "seed %d", seed)
		if fault := i.trial.fault; fault != "" {
			require.True(t, IsWorld(fault))
			require.Greater(t, size(i.trial.worse), 1.25*size(i.Settings[fault]), "seed %d", seed)
			got := checked(t, i, func(m *Measurement) { m.Streams[i.trial.spared[0]] /= 2 })
			require.Equal(t, Workaround, got.Finding, "seed %d", seed)
		}
	}
}

func TestALimitThatIsNeverReachedIsNoMend(t *testing.T) {
	for _, seed := range []uint64{2, 5, 8} {
		got := checked(t, Draw(seed), func(m *Measurement) {
			m.Observation.Gates[0].Limit, m.Observation.Gates[0].Calls = 400, 50
			*m = on(crowded, *m)
		})
		assert.Equal(t, Workaround, got.Finding, "seed %d", seed)
		assert.Contains(t, got.Explanation, "never reached: 40 of 400 in use")
	}
}

func TestALimitUnderWhichCallsStillTimeOutIsNoMend(t *testing.T) {
	got := checked(t, Draw(5), func(m *Measurement) { m.Observation.Gates[0].Calls, m.Observation.Gates[0].TimedOut = 50, 20 })
	assert.Equal(t, Workaround, got.Finding)
	assert.Contains(t, got.Explanation, "still time out")
}

func TestATrialThatProvesNothingCannotTell(t *testing.T) {
	for name, spoil := range map[string]func(*Measurement){
		"crowded":         func(m *Measurement) { clear(m.Streams); *m = on(crowded, *m) },
		"breaker":         func(m *Measurement) { m.Observation.Gates[0].InUse, m.Observation.Gates[0].BreakerOpen = 0, true },
		"changed between": func(m *Measurement) { m.After["order.payment.permits"] = "8" },
	} {
		assert.Equal(t, CannotTell, checked(t, Draw(2), spoil).Finding, name)
	}
}

func TestGoodputNeverPassesWhatWasSent(t *testing.T) {
	each, all := Goodput(shop(100, 20, 10), map[int]Tally{0: {Ended: 400, Good: 400}, 1: {Ended: 20, Good: 10}}, 2*time.Second)
	assert.Equal(t, map[string]float64{"checkout": 100, "reads": 5}, each)
	assert.InDelta(t, 105, all, 0)
}
