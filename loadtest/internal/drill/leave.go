package drill

import (
	"slices"
	"time"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/drill/standin"
	"headroom/loadtest/internal/stats"
)

const (
	// leavingFor is how long clients leave. Their calls take up to leavingCall, so that few meet a full limit.
	leavingFor  = 3 * time.Second
	leavingCall = 400 * time.Millisecond
)

// leave has clients hang up half way through their calls. It comes before any error, so that what it costs is not put down to those.
func (t *trial) leave() bool {
	for round := range t.Rounds {
		if !t.leaveDuring(round) {
			return false
		}
	}
	// If each request had more such clients than there are slots, a leak would have stopped the service.
	r := t.look().Round(0)
	if !r.InSlow.Capped || r.Left(r.Callers...) == 0 || len(r.Deaths()) > 0 ||
		!slices.ContainsFunc(r.Handlers(), func(requests []int) bool { return r.Left(requests...) < 2*r.InSlow.Peak }) {
		return true
	}
	if !t.refillAs(record.AfterLeaving) {
		return false
	}
	if !t.look().Round(0).ShrunkIn(record.AfterLeaving) {
		return true
	}
	t.pause(2 * plateauLength)
	return t.refillAs(record.AfterLeaving)
}

func (t *trial) leaveDuring(round int) bool {
	r := t.look().Round(round)
	turns, _ := r.Turns()
	length := min(r.Patience(r.Routes...)/2, leavingCall) / time.Duration(turns)
	after := make([]time.Duration, len(t.requests))
	for _, i := range r.Callers {
		if step := t.Uses[i].To(r.Routes...)[0]; !step.Later {
			after[i] = step.After + max(time.Duration(turns)*length, step.Takes)/2
		}
	}
	if stats.Count(after, func(d time.Duration) bool { return d > 0 }) == 0 {
		return true
	}
	b := standin.Behaviour{Routes: r.Routes, Delay: length}
	if r.WaitsForBodies() {
		b = standin.Behaviour{Routes: r.Routes, Body: &standin.SlowBody{Length: length, Gap: length}}
	}
	t.say("Making some clients hang up while %s answers", t.Dependency)
	t.begin(record.Phase{Kind: record.Leaving, Round: round, Delay: length})
	t.standIn.Set(b)
	t.sender.Leave(after)
	t.pause(leavingFor)
	t.sender.Leave(nil)
	t.pause(slices.Max(after) + evidence.TimeoutSlack/4) // the last of them leaves within the phase
	return t.recover()
}
