//go:build !race

package drill

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/drill/causes"
	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/result"
)

func cannotTellRecovery(t *testing.T, found *result.Drill, says string) {
	t.Helper()
	for _, f := range found.Findings {
		require.NotEqual(t, "no_recovery", f.Cause, f.Evidence)
	}
	i := slices.Index(causesOf(found.CannotTell), "no_recovery")
	require.GreaterOrEqual(t, i, 0)
	assert.Contains(t, found.CannotTell[i].Text, says)
	assert.True(t, found.CannotTell[i].Inconclusive, "the drill must not pass")
}

func lastPhase(r *record.Record) record.Phase { return r.Trials[0].Phases[len(r.Trials[0].Phases)-1] }

// delay makes the requests that were sent in a span end later.
func delay(r *record.Record, sent record.Span, by time.Duration) {
	for i, x := range r.Exchanges {
		if sent.Has(x.Sent) && x.Done() {
			r.Exchanges[i].Ended += by
		}
	}
}

func TestAHealthRouteThatStaysQuickDoesNotMakeASlowMachineALeak(t *testing.T) {
	t.Parallel()
	r := model{limit: 20, timeout: sec, streams: &streaming{holdsConnection: true}, slowsIn: record.Span{From: 30 * sec, To: record.Never}, slowsTo: 300 * msec}.record(t)
	require.False(t, lastPhase(r).Recovered)
	cannotTellRecovery(t, causes.Judge(r, nil), "may only be short of CPU")
}

func TestAServiceThatStillWorksIsNotBlamedWhileTheMachineKeepsStalling(t *testing.T) {
	t.Parallel()
	r := model{limit: 20, timeout: sec, streams: &streaming{}}.record(t)
	trial := r.Trials[0]
	// The failing phase becomes a recovery in which two requests in five fail.
	i := slices.IndexFunc(trial.Phases, func(p record.Phase) bool { return p.Kind == record.Failing })
	p := &trial.Phases[i]
	p.Recovery, p.Recovered, p.To = record.Span{From: p.From + msec, To: p.To}, false, p.From+msec
	trial.Phases, trial.To = trial.Phases[:i+1], p.Recovery.To
	for i, x := range r.Exchanges {
		if p.Recovery.Has(x.Sent) && i%5 > 1 {
			r.Exchanges[i] = record.Exchange{Request: x.Request, Sent: x.Sent, Ended: x.Sent + msec, Status: 200}
		}
	}
	require.Len(t, causes.Judge(r, nil).Findings, 1, "on a quiet machine")

	for at := p.From; at < trial.To; at += 300 * msec {
		r.Stalls = append(r.Stalls, record.Span{From: at, To: at + 100*msec})
	}
	cannotTellRecovery(t, causes.Judge(r, nil), result.DrillStalled)
}

func TestOneBadMomentAtTheEndDoesNotMakeFewerCallsALeak(t *testing.T) {
	t.Parallel()
	r := model{limit: 20, timeout: sec, breakerOpenFor: time.Hour}.record(t)
	p := lastPhase(r)
	// The service answers from a fallback.
	for i, x := range r.Exchanges {
		if p.Recovery.Has(x.Sent) {
			r.Exchanges[i] = record.Exchange{Request: x.Request, Sent: x.Sent, Ended: x.Sent + msec, Status: 200}
		}
	}
	delay(r, p.Recovery.Last(2*sec), 300*msec)
	cannotTellRecovery(t, causes.Judge(r, nil), "with fewer calls")
}

func TestTheDrillKeepsWaitingForAServiceThatStillDrains(t *testing.T) {
	t.Parallel()
	r := model{limit: 20, timeout: sec, leaksConnection: 1}.record(t)
	trial, p := r.Trials[0], lastPhase(r)
	hopeless := func() bool { return evidence.Of(r, trial).Hopeless(p) }
	require.True(t, hopeless())

	call := &trial.Calls[len(trial.Calls)-1]
	ended := call.Ended
	call.Ended = p.Recovery.To - sec
	assert.False(t, hopeless(), "a stream has only just ended")
	call.Ended = ended

	r.Stalls = []record.Span{{From: p.Recovery.To - 18*sec, To: p.Recovery.To - 8*sec}}
	assert.False(t, hopeless(), "the machine stood still for half of the wait")
}

func TestABaselineWhoseLastAnswersAreHeldUpIsTakenAgain(t *testing.T) {
	t.Parallel()
	baseline := func(m model) record.Phase {
		r := m.record(t)
		return evidence.Of(r, r.Trials[0]).PhasesOf(record.Baseline)[0]
	}
	m := model{limit: 20, timeout: sec}
	usual := baseline(m)
	m.slowsIn, m.slowsTo = usual.Last(600*msec), 700*msec
	assert.Greater(t, baseline(m).To, usual.To+sec)
}

func TestPermitsThatAreBusyWithSlowerWorkAreNotCalledLost(t *testing.T) {
	t.Parallel()
	r := model{limit: 20, timeout: sec, leaksPermit: 30}.record(t)
	again := evidence.Of(r, r.Trials[0]).PhasesOf(record.SlowAgain)[0]
	before := record.Span{From: again.From - 3*sec, To: again.From}

	delay(r, before, 100*msec)
	found := causes.Judge(r, nil)
	require.Len(t, found.Findings, 1, "that is too little to explain the fall")
	assert.Contains(t, found.Findings[0].Evidence, "got only 12")

	delay(r, before, 300*msec)
	cannotTellRecovery(t, causes.Judge(r, nil), "cannot tell whether that is a leak")
}

func TestSlowerWorkAfterClientsHaveLeftIsNeitherALeakNorAPass(t *testing.T) {
	t.Parallel()
	r := model{limit: 20, timeout: 3 * sec, rate: 15, streams: &streaming{timeoutLeaks: 5}}.record(t)
	again := evidence.Of(r, r.Trials[0]).PhasesOf(record.AfterLeaving)[0]
	delay(r, record.Span{From: again.From - 3*sec, To: again.From}, sec)
	// No error has cost a slot, so only the clients' leaving is in question.
	r.Trials[0].Phases = slices.DeleteFunc(r.Trials[0].Phases, func(p record.Phase) bool { return p.Kind == record.SlowAgain })
	cannotTellRecovery(t, causes.Judge(r, nil), "own work had become slower")
}

func TestAStallWhileTheLimitIsFilledAgainDoesNotClearALeak(t *testing.T) {
	t.Parallel()
	r := model{limit: 20, timeout: sec, leaksPermit: 30}.record(t)
	r.Stalls = []record.Span{lastPhase(r).Span}
	cannotTellRecovery(t, causes.Judge(r, nil), result.DrillStalled)
}
