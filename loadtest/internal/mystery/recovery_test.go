package mystery

import (
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

// measured is a steady check after some changes, with goodput at a share of the target.
func measured(i Incident, changes settings, share float64) Measurement {
	now := i.All()
	maps.Copy(now, changes)
	return Measurement{Goodput: share * i.Target, Before: now, After: now}
}

func TestAMendNeedsBothTheRightChangeAndTheGoodput(t *testing.T) {
	for seed := range uint64(400) {
		i := Draw(seed)
		mended := i.Judge(measured(i, i.Mend, 1))
		require.True(t, mended.Mended, "seed %d: %v", seed, mended)
		named, _, _ := strings.Cut(mended.Explanation, "=")
		require.Contains(t, i.Mend, named, "the mend is named")

		require.Equal(t, NotYet, i.Judge(measured(i, i.Mend, 0.99)).Finding, "seed %d", seed)
		require.Equal(t, NotYet, i.Judge(measured(i, nil, 0.5)).Finding, "seed %d", seed)
		require.Equal(t, Workaround, i.Judge(measured(i, nil, 1)).Finding, "seed %d: goodput alone", seed)
	}
}

func TestAWorkaroundIsToldWhyItIsNoMend(t *testing.T) {
	for _, c := range []struct {
		seed    uint64
		changes settings
		why     string
	}{
		{0, settings{"order." + Draw(0).Resource + ".permits": "0"}, "removes the limit"},
		{1, settings{"order.pool.size": "100"}, "still holds a connection while it waits for payment"},
		{1, settings{"order.checkout.mode": "retry_unkeyed"}, "may pay twice"},
		{2, settings{"order.outbound.permits": "200"}, "can still take all of it"},
		{2, settings{"order.outbound.permits": "40", "order.payment.permits": "40"}, "can still take all of it"},
		{2, settings{"order.outbound.permits": "0"}, "no limit of its own"},
		{3, settings{"order.sessions.ttl": "1m0s"}, "still holds the lock"},
		{3, settings{"order.sessions.mode": "narrow"}, "at the same time"},
		{4, settings{"order.workers.limit": "0"}, "the same few connections"},
		{5, settings{"order." + Draw(5).Resource + ".breaker.enabled": "true"}, "after they have failed"},
		{6, settings{"order.pool.size": "100"}, "waits for a second"},
		{6, settings{"order.checkout.mode": "one_tx", "order.pool.size": "100"}, "another fault"},
		{7, settings{"order.workers.limit": "0", "order.checkout.mode": "cancel_unknown"}, "may have paid"},
	} {
		i := Draw(c.seed)
		got := i.Judge(measured(i, c.changes, 1.1))
		assert.False(t, got.Mended, "%v", c)
		assert.Equal(t, Workaround, got.Finding, "%v", c)
		assert.Contains(t, got.Explanation, c.why)
	}
}

func TestEveryModeThatIsBrokenOnPurposeIsAnotherFault(t *testing.T) {
	i, broken := Draw(7), 0
	for _, d := range catalog.Declarations() {
		if !strings.HasPrefix(d.Name, "order.") || !strings.Contains(d.Help, "broken on purpose") {
			continue
		}
		for _, choice := range d.Choices {
			got := i.Judge(measured(i, settings{"order.workers.limit": "0", d.Name: choice}, 1))
			assert.Equal(t, choice == d.Default, got.Mended, "%s=%s", d.Name, choice)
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
		assert.Equal(t, CannotTell, i.Judge(m).Finding, name)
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
		assert.Equal(t, c.want, i.Judge(c.m).Finding, "%+v at %v", c.m.Conditions, c.m.Goodput)
	}
}

func TestADisturbedCheckMeasuresOnceMoreAndSaysSo(t *testing.T) {
	i := Draw(4) // it needs one measurement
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
