// These tables take minutes under the race detector, for which the drills of drill_test.go are enough.

//go:build !race

package drill

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/drill/causes"
	"headroom/loadtest/internal/drill/page"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/stats"
)

// drilled checks what is true of every drill, and that exactly the wanted faults were found.
func drilled(t *testing.T, m model, want ...string) *result.Drill {
	t.Parallel()
	r := m.record(t)
	found := causes.Judge(r, nil)
	var shown strings.Builder
	require.NoError(t, page.Terminal(&shown, found, 1000, false))
	t.Logf("%+v\n%s%s", m, phases(r), &shown)

	named := stats.Each(found.Findings, func(f result.Finding) string { return f.Cause })
	assert.ElementsMatch(t, want, named)
	assert.ElementsMatch(t, causes.Names(), append(causesOf(slices.Concat(found.Held, found.CannotTell)), named...))
	text, err := json.Marshal(found)
	require.NoError(t, err)
	assert.NotContains(t, string(text), "%!")
	if found.Seconds = r.Trials[0].To.Seconds(); len(want) == 0 && found.Reason == "" && m.breakerOpenFor+m.thinking == 0 && m.timeout <= 3*sec && !m.secondCall {
		assert.Less(t, found.Seconds, 120.0)
	}
	return found
}

func phases(r *record.Record) (text string) {
	for _, p := range r.Trials[0].Phases {
		text += fmt.Sprintf("%s %.1f+%.1f, ", p.Kind, p.Length().Seconds(), p.Recovery.Length().Seconds())
	}
	return text + fmt.Sprintln(r.Trials[0].To, r.Trials[0].Rates)
}

func TestASoundServiceGetsNoFindingAndItsOwnFigures(t *testing.T) {
	for name, m := range map[string]model{
		"small limit, short timeout":     {limit: 4, timeout: 200 * msec, pool: 2},
		"limit above limit_within":       {limit: 100, timeout: 8 * sec, rate: 80},
		"limit near the demand":          {limit: 70, timeout: 2 * sec},
		"limit equal to the pool":        {limit: 10, timeout: sec},
		"limit with a queue":             {limit: 20, limitWait: 2 * sec, timeout: sec, workers: 200},
		"limit with a long queue":        {limit: 20, limitWait: 6 * sec, timeout: sec},
		"limit that refuses with 429":    {limit: 20, timeout: sec, shedsWith: 429},
		"timeout of timeout_within":      {limit: 20, timeout: 10 * sec},
		"a few 401s in a recovery":       {limit: 20, timeout: sec, forgetsSessions: true},
		"retry budget":                   {limit: 12, timeout: sec, retries: 2, backoff: 50 * msec, budget: 0.2},
		"retries behind a breaker":       {limit: 20, timeout: sec, retries: 2, breakerOpenFor: 2 * sec},
		"retries behind a long breaker":  {limit: 20, timeout: sec, retries: 2, breakerOpenFor: time.Minute},
		"breaker open for a minute":      {limit: 16, timeout: 800 * msec, breakerOpenFor: time.Minute},
		"a hiccup behind a breaker":      {limit: 16, timeout: 800 * msec, breakerOpenFor: time.Minute, hiccups: true},
		"reconciler":                     {limit: 20, timeout: 2 * sec, reconciles: true},
		"health that uses the pool":      {limit: 10, timeout: sec, healthUsesPool: true, noRead: true},
		"two calls in turn":              {limit: 20, timeout: sec, secondCall: true, guarded: true},
		"sixteen calls in turn":          {limit: 20, timeout: sec, inTurn: 16},
		"a rare request":                 {limit: 20, timeout: 2 * sec, refund: true, guarded: true},
		"half of the requests call":      {limit: 20, timeout: 3 * sec, cached: true},
		"no rate":                        {limit: 20, timeout: sec, rate: -1},
		"no rate, short timeout":         {limit: 30, timeout: 300 * msec, rate: -1},
		"no rate, and five seconds each": {limit: 12, timeout: 3 * sec, thinking: 5 * sec, rate: -1},
	} {
		t.Run(name, func(t *testing.T) {
			found := drilled(t, m)
			assert.Equal(t, "no_finding", found.Verdict, found.Reason)
			assert.Subset(t, causesOf(found.Held), []string{"crash", "call_in_transaction", "no_limit", "no_timeout", "retry_amplification", "unbounded_queue", "workers_exhausted"})
			measured := found.Dependencies[0]
			require.NotNil(t, measured.Limit)
			assert.Equal(t, m.limit, *measured.Limit)
			assert.InEpsilon(t, m.timeout.Milliseconds(), *measured.TimeoutMS, 0.01)
		})
	}
}

func TestEachFlawIsNamedAndNoOther(t *testing.T) {
	const transaction, connection, limit, timeout = "call_in_transaction ", "connection_held ", "no_limit ", "no_timeout "
	const retries, workers, queue, recovery = "retry_amplification ", "workers_exhausted ", "unbounded_queue ", "no_recovery "
	for _, c := range []struct {
		model
		want, says string
	}{
		{model{inTransaction: true, pool: 2, timeout: 200 * msec}, transaction, ""},
		{model{inTransaction: true, pool: 50, timeout: 8 * sec, workers: 200}, transaction, ""},
		{model{inTransaction: true, limit: 5, timeout: sec}, transaction, ""},
		{model{inTransaction: true, rowLock: true, pool: 32, poolWait: 250 * msec, timeout: sec}, transaction, "waited for a lock"},
		{model{inTransaction: true, healthUsesPool: true, timeout: 2 * sec}, transaction, ""},
		{model{inTransaction: true, workers: 8, timeout: 2 * sec}, transaction + workers, ""},
		{model{inTransaction: true, workers: 200, retries: 2, backoff: 100 * msec}, transaction + timeout + retries, ""},
		{model{holdsConnection: true, timeout: 3 * sec, workers: 200}, connection, "@Transactional"},
		{model{holdsConnection: true, pool: 25, poolWait: 250 * msec, timeout: sec, breakerOpenFor: 5 * sec}, connection, ""},
		{model{holdsConnection: true, healthUsesPool: true, timeout: 2 * sec}, connection, ""},
		{model{holdsConnection: true, noHealth: true, timeout: 2 * sec}, connection, ""},
		{model{timeout: 2 * sec, workers: 200}, limit, "cannot tell whether there is a limit above"},
		{model{timeout: 1500 * msec, breakerOpenFor: 5 * sec}, limit, ""},
		{model{timeout: 500 * msec, parallel: 3}, limit, ""},
		{model{timeout: 400 * msec, rate: -1}, limit, ""},
		{model{workers: 200}, limit + timeout + workers, ""},
		{model{rate: 2}, limit + timeout, ""},
		{model{rate: -1, hashing: 255 * msec}, limit + timeout, ""},
		{model{limit: 20}, timeout, ""},
		{model{limit: 20, timeout: 12 * sec}, timeout, "had not hung up by then"},
		{model{limit: 20, timeout: sec, refund: true}, timeout + limit, `POST /refunds of \"refund\"`},
		{model{limit: 20, timeout: sec, secondCall: true}, timeout, "POST /receipts"},
		{model{limit: 20, timeout: sec, refund: true, rate: -1}, timeout + limit, ""},
		{model{limit: 20, timeout: sec, leavesCallsOpen: true}, limit, "slow they levelled off at 20,"},
		{model{limit: 4, timeout: 3 * sec, leavesCallsOpen: true}, limit, "left them open"},
		{model{limit: 20, timeout: sec, retries: 1}, retries, "2 attempts"},
		{model{limit: 4, timeout: sec, retries: 3, backoff: 200 * msec}, retries, "made 4 attempts"},
		{model{limit: 20, timeout: sec, retries: 4, inTurn: 16}, retries, "5 attempts"},
		{model{limit: 20, timeout: sec, retries: 2, retriesOnly: 503}, retries, "a 503"},
		{model{limit: 20, timeout: sec, retries: 2, retriesOnly: 429}, retries, "a 429"},
		{model{limit: 20, timeout: sec, retries: 2, retriesOnly: dropped}, retries, "dropped"},
		{model{limit: 8, timeout: sec, retries: 1, retriesOnly: timedOut}, retries, "a timeout"},
		{model{limit: 20, timeout: 6 * sec, retries: 2, retriesOnly: timedOut}, retries, "a timeout"},
		{model{workers: 25, workerWait: 250 * msec, timeout: sec}, workers, ""},
		{model{workers: 16, timeout: 2 * sec}, workers, ""},
		{model{workers: 10, timeout: 2 * sec}, workers, ""},
		{model{workers: 1, timeout: sec}, workers, "event loop"},
		{model{workers: 20, workerWait: 250 * msec, timeout: sec, noDatabase: true}, workers, ""},
		{model{workers: 8, healthUsesPool: true, pool: 20, timeout: 5 * sec}, workers, ""},
		{model{workers: 30, timeout: 2 * sec, healthApart: true}, workers, ""},
		{model{limit: 20, limitWait: time.Hour, timeout: sec}, queue, ""},
		{model{limit: 20, limitWait: time.Hour, timeout: sec, breakerOpenFor: 5 * sec}, queue, ""},
		{model{limit: 20, limitWait: time.Hour}, queue + timeout, ""},
		{model{workers: 200, limit: 5, limitWait: time.Hour, timeout: 3 * sec}, workers + queue, "still answered at once"},
		{model{limit: 20, timeout: sec, leaksPermit: 1}, recovery, "made no call"},
		{model{limit: 20, timeout: sec, leaksPermit: 1, shedsWith: 429}, recovery, ""},
		{model{limit: 20, timeout: sec, leaksPermit: 30}, recovery, "got only 12"},
		{model{limit: 20, timeout: sec, leaksPermit: 30, breakerOpenFor: time.Minute}, recovery, "got only"},
		{model{limit: 20, timeout: sec, leaksConnection: 1}, recovery, "though it does not call"},
		{model{limit: 20, timeout: sec, leaksConnection: 1, pool: 2}, recovery, ""},
		{model{limit: 20, timeout: sec, breakerOpenFor: time.Hour}, recovery, "raise recover_within"},
		{model{limit: 20, timeout: sec, crashes: true}, "crash", "a 500"},
		{model{limit: 20, timeout: sec, crashes: true, underMaster: true, rate: 5}, "crash", "one of its processes"},
		{model{limit: 20, timeout: sec, crashes: true, underMaster: true, behindProxy: true}, "crash", "one of its processes"},
		{model{limit: 20, timeout: sec, crashes: true, behindProxy: true}, "crash", "one of its processes"},
	} {
		t.Run(c.want, func(t *testing.T) {
			found := drilled(t, c.model, strings.Fields(c.want)...)
			text, _ := json.Marshal(found.Findings)
			assert.Contains(t, string(text), c.says)
		})
	}
}

func TestWhatCannotBeToldIsSaidWithWhatToChange(t *testing.T) {
	for _, c := range []struct {
		model
		verdict, cause, advice string
	}{
		{model{timeout: 500 * msec}, "inconclusive", "no_limit", `Raise the rate of "buy" from 40 to 130`},
		{model{limit: 20, timeout: sec, rate: -1, hashing: 255 * msec}, "no_finding", "no_limit", "did not carry more than 2"},
		{model{limit: 20, timeout: sec, noDatabase: true}, "no_finding", "connection_held", "names no database"},
		{model{limit: 5, timeout: sec, holdsConnection: true}, "no_finding", "connection_held", "may hold a connection"},
		{model{limit: 20, timeout: sec, noHealth: true}, "no_finding", "workers_exhausted", "Add health"},
		{model{limit: 20, timeout: sec, healthApart: true}, "no_finding", "workers_exhausted", "another port"},
		{model{limit: 8, limitWait: time.Hour, timeout: sec, callsLater: true}, "no_finding", "no_limit", "behind the requests"},
		{model{limit: 4, timeout: 2 * sec, rate: 4}, "no_finding", "no_recovery", "takes 250"},
		{model{limit: 1, timeout: sec, crashes: true, underMaster: true}, "inconclusive", "crash", "a worker that died"},
		{model{holdsConnection: true, timeout: sec, noRead: true}, "inconclusive", "no_limit", "Add a request"},
		{model{inTransaction: true, noDatabase: true, timeout: 2 * sec}, "inconclusive", "connection_held", "add database"},
		{model{workers: 8, timeout: sec, noHealth: true, noDatabase: true}, "inconclusive", "workers_exhausted", "something that they share"},
		{model{limit: 20, timeout: sec, retries: 4, rejects: 401, rejectsFrom: 24 * sec}, "inconclusive", "retry_amplification", "401"},
		{model{limit: 20, timeout: sec, rejects: 429, rejectsFrom: 14 * sec, noDatabase: true}, "inconclusive", "no_limit", "429"},
		{model{limit: 20, timeout: sec, rejects: 409, rejectsFrom: 30 * sec}, "inconclusive", "no_recovery", "409"},
	} {
		t.Run(c.advice, func(t *testing.T) {
			found := drilled(t, c.model)
			assert.Equal(t, c.verdict, found.Verdict)
			i := slices.Index(causesOf(found.CannotTell), c.cause)
			require.GreaterOrEqual(t, i, 0)
			assert.Contains(t, found.CannotTell[i].Text, c.advice)
			if c.rejects != 0 {
				assert.Empty(t, found.Held, "the service was not well at the end")
				assert.Contains(t, found.Reason, c.advice)
			}
		})
	}
}

func TestAServiceThatABurstFreezesIsWaitedForOrNamed(t *testing.T) {
	m := model{limit: 3, timeout: sec, thinking: 200 * msec, rate: -1, freezesAbove: 15, freezesFor: 80 * sec}
	assert.NotEmpty(t, m.record(t).Trials[0].Phases)
	m.freezesFor = time.Hour
	_, err := m.drill(t)
	assert.ErrorContains(t, err, "of a burst of 16")
}
