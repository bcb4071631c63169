//go:build !race

package drill

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"headroom/loadtest/internal/drill/record"
)

const slowAnswers = "answers that are sent slowly"

func TestAServiceThatReadsSlowAnswersSoundlyGetsNoFinding(t *testing.T) {
	for name, m := range map[string]model{
		"a timeout for each read": {limit: 20, timeout: sec, streams: &streaming{}},
		"a short one":             {limit: 4, timeout: 200 * msec, streams: &streaming{}},
		"one of timeout_within":   {limit: 20, timeout: 10 * sec, streams: &streaming{}},
		"a total timeout":         {limit: 20, timeout: sec, streams: &streaming{totalTimeout: true}},
		"a breaker":               {limit: 20, timeout: sec, breakerOpenFor: time.Minute, streams: &streaming{totalTimeout: true}},
		"ignores the body":        {limit: 20, timeout: 3 * sec, streams: &streaming{ignoresBody: true}},
		"writes each event":       {limit: 20, timeout: sec, streams: &streaming{writesEachEvent: true}},
		"reads on without client": {limit: 20, timeout: sec, streams: &streaming{staysWhenLeft: true}},
		"one event":               {limit: 20, timeout: sec, streams: &streaming{events: 1}},
		"two events":              {limit: 20, timeout: sec, streams: &streaming{events: 2}},
		"limit equal to the pool": {limit: 10, timeout: sec, streams: &streaming{}},
		"limit near the demand":   {limit: 70, timeout: 2 * sec, streams: &streaming{}},
	} {
		t.Run(name, func(t *testing.T) {
			found := drilled(t, m)
			assert.Equal(t, "no_finding", found.Verdict, found.Reason)
			assert.Subset(t, causesOf(found.Held), []string{"crash", "call_in_transaction", "no_limit", "no_timeout"})
			if m.limit == 20 { // the slow phase does not fill the others
				assert.Contains(t, causesOf(found.Held), "no_recovery")
			}
			assert.NotContains(t, found.NotLookedFor, slowAnswers)
		})
	}
}

func TestEachFlawInReadingASlowAnswerIsNamedAndNoOther(t *testing.T) {
	for _, c := range []struct {
		streaming
		want, says string
	}{
		{streaming{inTransaction: true}, "call_in_transaction", "stalled half way"},
		{streaming{inTransaction: true, totalTimeout: true, events: 2}, "call_in_transaction", "10 sessions idle in transaction"},
		{streaming{holdsConnection: true}, "connection_held", "sends the rest slowly"},
		{streaming{timeoutEndsAtHeaders: true}, "no_timeout", "after 1 s, so that timeout ends at the headers"},
		{streaming{timeoutEndsAtHeaders: true, events: 1}, "no_timeout", "ends at the headers"},
		{streaming{limitEndsAtHeaders: true}, "no_limit", "levelled off at 20"},
		{streaming{leaksPermit: 1}, "no_recovery", "20 clients hung up half way"},
		{streaming{leaksPermit: 5}, "no_recovery", "had hung up half way"},
		{streaming{leaksConnection: 1}, "no_recovery", "clients hung up half way"},
	} {
		t.Run(c.want, func(t *testing.T) {
			found := drilled(t, model{limit: 20, timeout: sec, streams: &c.streaming}, strings.Fields(c.want)...)
			text, _ := json.Marshal(found.Findings)
			assert.Contains(t, string(text), c.says)
		})
	}
}

func TestAFewClientsThatLeakASlotEachAreNamed(t *testing.T) {
	found := drilled(t, model{limit: 20, timeout: 8 * sec, rate: 8, streams: &streaming{leaksPermit: 1}}, "no_recovery")
	assert.Regexp(t, `At first, 20 calls .* After \d+ clients had hung up half way`, found.Findings[0].Evidence)
}

func TestClientsThatLeaveAreNotBlamedAloneForSlotsThatTimeoutsMayHaveLost(t *testing.T) {
	found := drilled(t, model{limit: 20, timeout: 3 * sec, rate: 15, streams: &streaming{timeoutLeaks: 5}}, "no_recovery")
	assert.Contains(t, found.Findings[0].Evidence, "After calls had timed out and")
}

func TestSlowAnswersAreNotLookedForWhereNoRequestWaitsForTheCall(t *testing.T) {
	assert.Contains(t, drilled(t, model{limit: 8, limitWait: time.Hour, timeout: sec, callsLater: true}).NotLookedFor, slowAnswers)
}

func TestSlowAnswersAndClientsThatLeaveTakeTwentySecondsOfASoundDrill(t *testing.T) {
	trial := model{limit: 20, timeout: 3 * sec, streams: &streaming{}}.record(t).Trials[0]
	for _, p := range trial.Phases {
		if p.Kind == record.Alone && p.From > trial.BodyProbes[0].From {
			assert.Less(t, p.From-trial.BodyProbes[0].From, 20*sec)
			return
		}
	}
	t.Error("the errors did not follow")
}
