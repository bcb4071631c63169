package mystery

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

// measured is a steady check after some changes, of a stack that stands its trial, with goodput at a share of the target.
func measured(i Incident, changes settings, share float64) Measurement {
	now := i.All()
	maps.Copy(now, changes)
	m := Measurement{Goodput: share * i.Target, Before: now, After: maps.Clone(now), Streams: map[string]float64{}}
	for _, s := range i.Streams {
		m.Streams[s.Name] = s.Rate
	}
	for _, name := range []string{"payment", "inventory", "shipping", "loyalty"} {
		m.Observation.Gates = append(m.Observation.Gates, result.ObservedGate{Service: "order", Resource: name, Limit: 40, InUse: 40, Waiting: 4, Calls: 50, Released: 50})
	}
	m.Observation.Gates = append(m.Observation.Gates,
		result.ObservedGate{Service: "order", Resource: "db", Limit: 32, InUse: 16, Released: 100},
		result.ObservedGate{Service: "order", Resource: "auth", Limit: 32, InUse: 2, Calls: 10, Released: 10},
		result.ObservedGate{Service: "order", Resource: "sessions", Limit: 1, Released: 50})
	return m
}

// gateOf is for changing what a measurement saw at a gate.
func gateOf(m *Measurement, resource string) *result.ObservedGate {
	return &m.Observation.Gates[slices.IndexFunc(m.Observation.Gates, func(g result.ObservedGate) bool { return g.Resource == resource })]
}

// judged checks a stack that gives the same measurement under any fault.
func judged(t *testing.T, i Incident, m Measurement) Recovery {
	r, err := i.Check(func(as Incident) (Measurement, error) {
		under := m
		under.Before, under.After = maps.Clone(m.Before), maps.Clone(m.After)
		if fault := i.trial.fault; fault != "" {
			under.Before[fault], under.After[fault] = as.Settings[fault], as.Settings[fault]
		}
		return under, nil
	})
	require.NoError(t, err)
	return r
}

func TestTheVerdictFollowsTheMeasurementWhicheverSettingChanged(t *testing.T) {
	for seed := range uint64(5 * Kinds()) {
		i := Draw(seed)
		for _, changes := range []settings{i.Mend, {"order.connections.limit": "77"}} {
			mended := judged(t, i, measured(i, changes, 1))
			require.True(t, mended.Mended, "seed %d: %v", seed, mended)
			for name, value := range changes {
				require.Equal(t, i.All()[name] != value, strings.Contains(mended.Explanation, name+"="+value), "the changes are named")
			}
			require.Equal(t, NotYet, judged(t, i, measured(i, changes, 0.99)).Finding, "seed %d", seed)
		}
		require.Equal(t, NotYet, judged(t, i, measured(i, nil, 0.5)).Finding, "seed %d", seed)
		require.Equal(t, Workaround, judged(t, i, measured(i, nil, 1)).Finding, "seed %d: nothing changed", seed)
	}
}

func TestACauseThatIsStillSeenAtWorkIsNotMendedWhateverTheSettingsSay(t *testing.T) {
	for _, c := range []struct {
		seed              uint64
		outer, inner, why string
	}{
		{1, "db", "payment", "still holds a connection while it waits for payment"},
		{3, "sessions", "auth", "still holds the lock"},
		{6, "db", "db", "waits for a second"},
	} {
		i := Draw(c.seed)
		for share, want := range map[float64]string{1: Workaround, 0.5: NotYet} {
			m := on(crowded, measured(i, i.Mend, share))
			gateOf(&m, c.outer).Inside = map[string]float64{c.inner: 0.6}
			got := judged(t, i, m)
			assert.Equal(t, want, got.Finding, "%v", c)
			assert.Contains(t, got.Explanation, c.why)
		}
	}
}

func TestALockThatIsAlwaysHeldIsNotMendedThoughNoCallEndsInsideIt(t *testing.T) {
	i := Draw(3)
	m := measured(i, i.Mend, 0.5)
	gateOf(&m, "sessions").InUse = 1
	assert.Contains(t, judged(t, i, m).Explanation, "still holds the lock")
}

func TestAPoolCannotLockUpBehindASmallerLimit(t *testing.T) {
	i := Draw(6)
	for permits, want := range map[float64]string{31: Mended, 32: Workaround, 0: Workaround} {
		m := measured(i, settings{"order.pool.size": "32"}, 1)
		gateOf(&m, "db").Inside, gateOf(&m, "payment").Limit = map[string]float64{"db": 0.2}, permits
		assert.Equal(t, want, judged(t, i, m).Finding, "%v permits", permits)
	}
}

func TestEveryModeThatIsBrokenOnPurposeIsOneThatTheTrialCannotTellOf(t *testing.T) {
	i, broken := Draw(7), 0
	for _, d := range catalog.Declarations() {
		if !strings.HasPrefix(d.Name, "order.") || !strings.Contains(d.Help, "broken on purpose") {
			continue
		}
		for _, choice := range d.Choices {
			got := judged(t, i, measured(i, settings{"order.workers.limit": "0", d.Name: choice}, 1))
			assert.Equal(t, choice == d.Default, got.Mended, "%s=%s", d.Name, choice)
			assert.Equal(t, choice != d.Default, got.Finding == CannotTell, "%s=%s", d.Name, choice)
			broken++
		}
	}
	assert.Greater(t, broken, len(otherFaults))
}

func TestACheckThatWasDisturbedCannotTell(t *testing.T) {
	i := Draw(1)
	for name, disturb := range map[string]func(*Measurement){
		"restarted before": func(m *Measurement) { m.Restarted = true },
		"mended meanwhile": func(m *Measurement) { m.Before = i.All() },
		"changed and back": func(m *Measurement) { m.Observation.Changed = []string{"payment.latency"} },
		"restarted": func(m *Measurement) {
			m.Observation.Services = map[string]result.ObservedService{"order": {Restarted: true}}
		},
	} {
		m := measured(i, i.Mend, 1)
		disturb(&m)
		assert.Equal(t, CannotTell, judged(t, i, m).Finding, name)
	}
}

// on is m with these conditions, measured from 2 s to 5 s as a check is.
func on(c result.Conditions, m Measurement) Measurement {
	m.Conditions, m.Window = c, spec.Window{From: 2 * time.Second, To: 5 * time.Second}
	return m
}

var (
	crowded = result.Conditions{CPU: []result.CPUReading{{}, {At: 5, Outside: 2.5}}}
	stalled = result.Conditions{Stalls: []result.Stall{{Program: "lab", At: 1, Seconds: 1}}}
)

func TestTheMachineCastsDoubtOnlyWhereGoodputDecides(t *testing.T) {
	i := Draw(1)
	for _, c := range []struct {
		m    Measurement
		want string
	}{
		{on(crowded, measured(i, i.Mend, 0.5)), CannotTell},
		{on(crowded, measured(i, i.Mend, 1)), Mended},
		{on(stalled, measured(i, i.Mend, 1)), CannotTell},
		{on(crowded, measured(i, nil, 0.5)), NotYet},
		{on(stalled, measured(i, nil, 1)), Workaround},
	} {
		assert.Equal(t, c.want, judged(t, i, c.m).Finding, "%+v at %v", c.m.Conditions, c.m.Goodput)
	}
}

func TestADisturbedCheckMeasuresOnceMoreAndSaysSo(t *testing.T) {
	i := Draw(5) // it needs one measurement
	low, good := measured(i, i.Mend, 0.5), measured(i, i.Mend, 1)
	for want, script := range map[string][]Measurement{
		NotYet: {low}, Mended: {on(crowded, low), good}, CannotTell: {on(crowded, low), on(crowded, low)},
	} {
		taken := 0
		got, err := i.Check(func(Incident) (Measurement, error) { taken++; return script[taken-1], nil })
		require.NoError(t, err)
		assert.Equal(t, want, got.Finding)
		assert.Len(t, script, taken)
		assert.Equal(t, taken == 2, strings.Contains(got.Explanation, "this is a second one"), got.Explanation)
	}
}
