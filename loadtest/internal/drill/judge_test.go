package drill

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/result"
)

const msec, sec = time.Millisecond, time.Second

// drilled checks what is true of every drill, and that exactly the wanted faults were found.
func drilled(t *testing.T, m model, want ...string) *result.Drill {
	r := m.record(t)
	found := judge(r.drill, []*record{r})
	named := each(found.Findings, func(f result.Finding) string { return f.Cause })
	assert.ElementsMatch(t, want, named, "%+v\n%+v\n%+v", found.Findings, found.Held, found.CannotTell)
	all := append(causesOf(slices.Concat(found.Held, found.CannotTell)), named...)
	slices.Sort(all)
	assert.Len(t, all, len(causes))
	assert.Len(t, slices.Compact(all), len(causes))
	assert.Less(t, r.whole.seconds(), 120.0)
	text, err := json.Marshal(found)
	require.NoError(t, err)
	assert.NotContains(t, string(text), "%!")
	return found
}

func causesOf(notes []result.DrillNote) []string {
	return each(notes, func(n result.DrillNote) string { return n.Cause })
}

func TestASoundServiceGetsNoFindingAndItsOwnFigures(t *testing.T) {
	for name, m := range map[string]model{
		"small limit, short timeout": {limit: 4, timeout: 200 * msec},
		"limit above limit_within":   {limit: 100, timeout: 8 * sec},
		"limit near the demand":      {limit: 70, timeout: 2 * sec},
		"limit equal to the pool":    {limit: 10, timeout: sec},
		"limit with a queue":         {limit: 20, limitWait: 2 * sec, timeout: sec, workers: 200},
		"timeout of timeout_within":  {limit: 20, timeout: 10 * sec},
		"retry budget":               {limit: 8, timeout: sec, retries: 2, backoff: 50 * msec, budget: 0.2},
		"retries behind a breaker":   {limit: 20, timeout: sec, retries: 2, breakerOpenFor: 2 * sec},
		"breaker open for a minute":  {limit: 16, timeout: 500 * msec, breakerOpenFor: time.Minute},
		"reconciler":                 {limit: 20, timeout: 2 * sec, reconciles: true},
		"health that uses the pool":  {limit: 10, timeout: sec, healthUsesPool: true, noRead: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			found := drilled(t, m)
			assert.Equal(t, "no_finding", found.Verdict, found.Reason)
			assert.Empty(t, found.CannotTell)
			measured := found.Dependencies[0]
			require.NotNil(t, measured.Limit)
			assert.Equal(t, m.limit, *measured.Limit)
			assert.InEpsilon(t, m.timeout.Milliseconds(), *measured.TimeoutMS, 0.01)
		})
	}
}

func TestEachFlawIsNamedAndNoOther(t *testing.T) {
	const (
		transaction, connection = result.DrillCallInTransaction, result.DrillConnectionHeld
		limit, timeout          = result.DrillNoLimit, result.DrillNoTimeout
		retries, workers        = result.DrillRetryAmplification, result.DrillWorkersExhausted
	)
	for _, c := range []struct {
		model
		want []string
	}{
		{model{inTransaction: true, pool: 2, timeout: 200 * msec}, []string{transaction}},
		{model{inTransaction: true, pool: 50, timeout: 8 * sec, workers: 200}, []string{transaction}},
		{model{inTransaction: true, limit: 5, timeout: sec}, []string{transaction}},
		{model{inTransaction: true, rowLock: true, pool: 32, poolWait: 250 * msec, timeout: sec}, []string{transaction}},
		{model{inTransaction: true, healthUsesPool: true, timeout: 2 * sec}, []string{transaction}},
		{model{inTransaction: true, workers: 8, timeout: 2 * sec}, []string{transaction, workers}},
		{model{inTransaction: true, workers: 200, retries: 2, backoff: 100 * msec}, []string{transaction, timeout, retries}},
		{model{holdsConnection: true, timeout: 3 * sec, workers: 200}, []string{connection}},
		{model{holdsConnection: true, pool: 25, poolWait: 250 * msec, timeout: sec, breakerOpenFor: 5 * sec}, []string{connection}},
		{model{holdsConnection: true, healthUsesPool: true, timeout: 2 * sec}, []string{connection}},
		{model{holdsConnection: true, noDatabase: true, timeout: 2 * sec, workers: 200}, []string{connection}},
		{model{holdsConnection: true, noHealth: true, timeout: 2 * sec}, []string{connection}},
		{model{timeout: 2 * sec, workers: 200}, []string{limit}},
		{model{timeout: 1500 * msec, breakerOpenFor: 5 * sec}, []string{limit}},
		{model{timeout: 500 * msec, parallel: 3}, []string{limit}},
		{model{workers: 200}, []string{limit, timeout, workers}},
		{model{limit: 20}, []string{timeout}},
		{model{limit: 20, timeout: 12 * sec}, []string{timeout}},
		{model{limit: 10, timeout: sec, leavesCallsOpen: true}, []string{timeout}},
		{model{limit: 20, timeout: sec, retries: 1}, []string{retries}},
		{model{limit: 4, timeout: sec, retries: 2, backoff: 200 * msec}, []string{retries}},
		{model{limit: 8, timeout: sec, retries: 1, retriesTimeoutsOnly: true}, []string{retries}},
		{model{limit: 20, timeout: 6 * sec, retries: 2, retriesTimeoutsOnly: true}, []string{retries}},
		{model{workers: 25, workerWait: 250 * msec, timeout: sec}, []string{workers}},
		{model{workers: 16, timeout: 2 * sec}, []string{workers}},
		{model{workers: 10, timeout: 2 * sec}, []string{workers}},
		{model{workers: 20, workerWait: 250 * msec, timeout: sec, noDatabase: true}, []string{workers}},
		{model{workers: 8, healthUsesPool: true, pool: 20, timeout: 5 * sec}, []string{workers}},
		{model{workers: 200, limit: 20, limitWait: time.Hour, timeout: 3 * sec}, []string{workers}},
	} {
		t.Run(fmt.Sprint(c.want), func(t *testing.T) {
			t.Parallel()
			assert.Equal(t, "findings", drilled(t, c.model, c.want...).Verdict, "%+v", c.model)
		})
	}
}

func TestWhatCannotBeToldIsSaidWithWhatToChange(t *testing.T) {
	for _, c := range []struct {
		model
		verdict, cause, advice string
	}{
		{model{timeout: 500 * msec}, "inconclusive", result.DrillNoLimit, `Raise the rate of "buy" from 40 to 130`},
		{model{limit: 20, timeout: sec, noDatabase: true}, "no_finding", result.DrillCallInTransaction, "names no database"},
		{model{limit: 20, timeout: sec, noHealth: true}, "no_finding", result.DrillWorkersExhausted, "Add health"},
		{model{holdsConnection: true, timeout: sec, noRead: true}, "inconclusive", result.DrillNoLimit, "Add a request"},
		{model{workers: 8, timeout: sec, noHealth: true, noDatabase: true}, "inconclusive", result.DrillConnectionHeld, "Add health"},
		{model{limit: 20, timeout: sec, breakerOpenFor: time.Hour}, "inconclusive", result.DrillRetryAmplification, "not back to its baseline"},
	} {
		t.Run(c.advice, func(t *testing.T) {
			t.Parallel()
			found := drilled(t, c.model)
			assert.Equal(t, c.verdict, found.Verdict)
			i := slices.Index(causesOf(found.CannotTell), c.cause)
			require.GreaterOrEqual(t, i, 0, "%+v", found.CannotTell)
			assert.Contains(t, found.CannotTell[i].Text, c.advice)
		})
	}
}

func TestARequestUsesADependencyOnlyAboveTheBackground(t *testing.T) {
	start := time.Now()
	alone := func(requests, calls int) solo {
		s := solo{during: span{start, start.Add(2 * sec)}, calls: make([][]call, 1)}
		for i := range requests {
			sent := start.Add(time.Duration(i) * 2 * sec / time.Duration(requests))
			s.sent = append(s.sent, exchange{sent: sent, ended: sent.Add(5 * msec)})
		}
		for i := range calls {
			s.calls[0] = append(s.calls[0], call{arrived: start.Add(time.Duration(i) * 2 * sec / time.Duration(calls))})
		}
		return s
	}
	uses := usages([]solo{alone(80, 83), alone(80, 30), alone(20, 4), alone(10, 3)})
	assert.Equal(t, []bool{true, true, false, false}, each(uses, func(u usage) bool { return u.calls[0] }))
}

func TestAStalledGeneratorNeverMakesAServiceSound(t *testing.T) {
	r := model{limit: 20, timeout: sec}.record(t)
	for _, c := range []struct {
		phase   span
		verdict string
	}{{r.baseline, "inconclusive"}, {r.slow, "no_finding"}, {r.hung, "inconclusive"}, {r.failures[0].span, "inconclusive"}} {
		r.stalls = []load.Stall{{From: c.phase.from, Length: c.phase.length()}}
		assert.Equal(t, c.verdict, judge(r.drill, []*record{r}).Verdict)
	}
}
