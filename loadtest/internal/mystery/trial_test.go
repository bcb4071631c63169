package mystery

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// checked checks an incident with its own mend. inTrial changes the measurement that its trial is judged on.
func checked(t *testing.T, i Incident, inTrial func(*Measurement)) Recovery {
	r, err := i.Check(func(as Incident) (Measurement, error) {
		m := measured(as, i.Mend, 1)
		if as.Settings[i.trial.fault] == i.trial.worse {
			inTrial(&m)
		}
		return m, nil
	})
	require.NoError(t, err)
	return r
}

func seconds(t *testing.T, text string) float64 {
	length, err := time.ParseDuration(text)
	require.NoError(t, err)
	return length.Seconds()
}

func TestATrialMakesTheFaultWorseAndAMendSurvivesIt(t *testing.T) {
	for seed := range uint64(25 * Kinds()) {
		i := Draw(seed)
		require.True(t, checked(t, i, func(*Measurement) {}).Mended, "seed %d", seed)
		if fault := i.trial.fault; fault != "" {
			require.True(t, IsWorld(fault))
			require.Greater(t, seconds(t, i.trial.worse), 1.25*seconds(t, i.Settings[fault]), "seed %d", seed)
			got := checked(t, i, func(m *Measurement) { m.Streams[i.trial.spared[0]] /= 2 })
			require.Equal(t, Workaround, got.Finding, "seed %d", seed)
		}
	}
}

func TestALimitThatIsNeverReachedIsNoMend(t *testing.T) {
	for _, seed := range []uint64{2, 4, 5, 6, 7, 8} {
		got := checked(t, Draw(seed), func(m *Measurement) {
			for n := range m.Observation.Gates {
				g := &m.Observation.Gates[n]
				g.Limit, g.InUse, g.Waiting = 400, 40, 0
			}
			if seed != 5 { // its one measurement also decides on goodput
				*m = on(crowded, *m)
			}
		})
		assert.Equal(t, Workaround, got.Finding, "seed %d", seed)
		assert.Contains(t, got.Explanation, "never reached: 40 of 400 in use")
	}
}

func TestNoLimitOnASlowProviderIsNoMend(t *testing.T) {
	got := checked(t, Draw(2), func(m *Measurement) { gateOf(m, "payment").Limit = 0 })
	assert.Equal(t, Workaround, got.Finding)
	assert.Contains(t, got.Explanation, "no limit of their own")
}

func TestAnyLimitInFrontMaySpareAProviderIfCallsDoNotTimeOut(t *testing.T) {
	i := Draw(5)
	for full, want := range map[string]string{"summary": Mended, "outbound": Mended, "sessions": Workaround} {
		got := checked(t, i, func(m *Measurement) { gateOf(m, i.Resource).Resource = full })
		assert.Equal(t, want, got.Finding, "%s is full", full)
	}

	got := checked(t, i, func(m *Measurement) { gateOf(m, i.Resource).TimedOut = 20 })
	assert.Equal(t, Workaround, got.Finding)
	assert.Contains(t, got.Explanation, "still time out")
}

func TestALockThatNoCallTriedCannotTell(t *testing.T) {
	got := checked(t, Draw(3), func(m *Measurement) { gateOf(m, "auth").Calls = 0 })
	assert.Equal(t, CannotTell, got.Finding)
	assert.Contains(t, got.Explanation, "no session expired")
}

func TestATrialThatProvesNothingCannotTell(t *testing.T) {
	for name, spoil := range map[string]func(*Measurement){
		"crowded":         func(m *Measurement) { clear(m.Streams); *m = on(crowded, *m) },
		"breaker":         func(m *Measurement) { gateOf(m, "payment").InUse, gateOf(m, "payment").BreakerOpen = 0, true },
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
