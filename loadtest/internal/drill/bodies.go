package drill

import (
	"slices"
	"sync/atomic"
	"time"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/drill/standin"
	"headroom/loadtest/internal/stats"
)

const (
	// stallsWithin is the time after which no further call's answer is made to stall.
	stallsWithin = 10 * time.Second
	// glimpse is how long slow bodies stay at their height if they show nothing new.
	glimpse = 1500 * time.Millisecond
)

// sendSlowly starts each answer at once and holds up the rest: first for one request at a time, and then under load.
func (t *trial) sendSlowly() bool {
	targets, from := t.look().BodyTargets(), t.clock()
	if len(targets) == 0 || t.standIn.Reply != nil && t.standIn.Reply.Body == "" || len(t.look().Deaths()) > 0 {
		return true
	}
	t.say("Making %s send its answers slowly", t.Dependency)
	for _, target := range targets {
		if t.clock()-from > stallsWithin {
			break
		}
		hit := false
		for try := 0; !hit && try < 4; try++ {
			if hit = t.stallOne(target); !t.answersAlone(target) && !t.recover() {
				return false
			}
		}
	}
	if !t.leaveAlone() {
		return false
	}
	for round := range t.Rounds {
		// Where a slow call already uses something up, a slow body can show nothing more.
		if r := t.look().Round(round); r.WaitsForBodies() && (r.Bound == evidence.OwnLimit || r.Bound == evidence.Unbounded) && !t.streamAndConfirm(round) {
			return false
		}
	}
	return true
}

// stallOne reports whether the request made the call.
func (t *trial) stallOne(target record.Target) bool {
	t.beAlone()
	e, use := t.look(), t.Uses[target.Request]
	step, alone := e.StepOf(target), t.record.Requests[target.Request].Alone
	// The stall comes late enough to tell a timeout for each read from one for the whole call.
	length := min(e.Patience(step.Route)/2, time.Second)
	var stalled atomic.Int64
	body := &standin.SlowBody{Length: length, Gap: length, Stall: func() { stalled.Store(int64(t.clock())) }}
	p := record.BodyProbe{Probe: record.Probe{Target: target, Fault: record.Stall, Span: record.Span{From: t.clock()}}}
	t.standIn.Set(standin.Behaviour{
		Routes: []string{step.Route}, OnlyNew: use.Unique, Skip: use.Earlier(target.Step), Times: 1, Faults: []record.Fault{record.Stall}, Body: body,
	})
	p.Exchange = t.sender.One(target.Request)
	disturbed := func() []record.Call {
		return stats.Filter(t.standIn.Calls(p.From), func(c record.Call) bool { return c.Fault == record.Stall })
	}
	over := func() bool {
		return t.sender.Exchange(p.Exchange).Done() || slices.ContainsFunc(disturbed(), func(c record.Call) bool { return c.End != record.InFlight })
	}
	t.await(laterWithin+2*alone, glanceEvery, func() bool { return stalled.Load() != 0 || over() })
	if p.Stalled = record.Time(stalled.Load()); p.Stalled != 0 {
		for gap := 40 * time.Millisecond; t.database != nil && gap < briefHang && !t.await(gap, glanceEvery, over); gap *= 2 {
			if sample, err := t.database.Read(t.ctx); err == nil {
				p.Samples = append(p.Samples, sample)
			}
		}
		// A call that does not time out before its headers has shown that already.
		if h, _ := e.HangOf(target); h.TimedOut {
			t.await(p.Stalled+e.OverdueAfter(target)+evidence.TimeoutSlack-t.clock(), glanceEvery, over)
		}
	}
	t.standIn.Set(standin.Behaviour{})
	t.answer(p.Exchange, retryWithin+alone)
	p.To = t.clock()
	t.BodyProbes = append(t.BodyProbes, p)
	return len(disturbed()) > 0
}

// streamAndConfirm repeats the phase as confirm does, since a bad moment of the machine also makes other requests stall.
func (t *trial) streamAndConfirm(round int) bool {
	const sightings = 3
	for try := range sightings {
		if !t.stream(round, try > 0) {
			return false
		}
		r, _ := t.look().Streamed(round)
		if !r.Spoilt(r.Slow.Span) && len(r.Troubled()) == 0 || r.Died(r.During()) {
			break
		}
	}
	return true
}

// stream outlasts the service's timeout only if that is one for each read, so that no call fails and no breaker opens.
func (t *trial) stream(round int, doubted bool) bool {
	before := t.look().Round(round)
	patience := min(before.Patience(before.Routes...), 2*longestHold)
	hold := evidence.Seconds(overshoot * float64(max(t.LimitWithin, before.Peak)) / max(before.CallRate(), 1))
	hold = min(max(hold, shortestHold), longestHold)
	if !before.OutwaitsItsTimeout() {
		hold = min(hold, patience*3/4)
	}
	turns, takes := before.Turns()
	length := hold / time.Duration(turns)
	hold = max(hold, time.Duration(turns)*takes)
	b := standin.Behaviour{Routes: t.Rounds[round], Body: &standin.SlowBody{Length: length, Gap: patience * 3 / 4}}
	return t.disturb(record.Phase{Kind: record.Streaming, Round: round, Delay: length}, b, func(e *evidence.Evidence, p record.Phase) bool {
		r, _ := e.Streamed(round)
		if doubted || len(r.Troubled()) > 0 {
			return p.Length() >= hold+plateauLength
		}
		return p.Length() >= hold+glimpse || r.Capped && r.InSlow.Stayed() >= glimpse
	})
}
