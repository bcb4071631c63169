package drill

import (
	"slices"
	"strings"
	"time"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/drill/standin"
	"headroom/loadtest/internal/stats"
)

const (
	// plateauLength is how long the calls stay at their height, for the other requests to show how they fare.
	plateauLength = 4 * time.Second
	// A call that is slowed takes from shortestHold to, if the service has no timeout, longestHold.
	shortestHold = 500 * time.Millisecond
	longestHold  = 4 * time.Second
)

// longestPressure is how long a slow or a hung phase may last. A queue that grows slowly needs several
// times timeout_within to pass it, and a low rate needs as long to pass limit_within.
func longestPressure(timeoutWithin time.Duration) time.Duration {
	return max(45*time.Second, 3*timeoutWithin)
}

// press makes each round's calls slow and then hung, under load.
func (t *trial) press() bool {
	for i, routes := range t.Rounds {
		what := t.Dependency
		if len(t.Rounds) > 1 {
			what += " (" + strings.Join(routes, ", ") + ")"
		}
		if t.say("Making %s slow", what); !t.slowDown(i, plateauLength) {
			return false
		}
		if t.say("Making %s hang", what); !t.hang(i, plateauLength) || !t.confirm(i) {
			return false
		}
	}
	return true
}

// confirm repeats a phase that was spoilt, or in which other requests stalled. A bad moment of the machine
// does both, and does not come back each time that the dependency is disturbed. The repeat replaces the phase.
func (t *trial) confirm(round int) bool {
	const sightings, mostRepeats = 3, 4
	seen := len(t.look().Round(round).Troubled())
	for range mostRepeats {
		r := t.look().Round(round)
		doubtful := stats.Filter([]record.Phase{r.Slow, r.Hung}, func(p record.Phase) bool { return r.Spoilt(p.Span) })
		if seen < sightings {
			doubtful = append(doubtful, r.Troubled()...)
		}
		if len(doubtful) == 0 || r.Died(r.During()) {
			break
		}
		again := t.hang
		if doubtful[0].Kind == record.Slow {
			again = t.slowDown
		}
		if t.say("Doing that again, to be sure"); !again(round, doubtful[0].Length()) {
			return false
		}
		seen += stats.Count(t.look().Round(round).Troubled(), func(p record.Phase) bool { return p.Kind == doubtful[0].Kind })
	}
	return true
}

// slowing returns the delay for each call, and for how long a request is then in its calls. That is enough
// to pass limit_within, but under the service's timeout, so that no call fails and no breaker opens.
func (t *trial) slowing(round int) (delay, hold time.Duration) {
	e := t.look()
	r := e.Round(round)
	longest := longestHold
	if patience := e.Patience(r.Routes...); patience != record.Never {
		longest = patience * 3 / 4
	}
	hold = min(max(evidence.Seconds(overshoot*float64(t.LimitWithin)/max(r.CallRate(), 1)), shortestHold), longest)
	turns, takes := r.Turns()
	delay = max(hold/time.Duration(turns)-takes, 20*time.Millisecond)
	return delay, time.Duration(turns) * (delay + takes)
}

func (t *trial) slowDown(round int, atLeast time.Duration) bool {
	delay, hold := t.slowing(round)
	return t.disturb(record.Phase{Kind: record.Slow, Round: round, Delay: delay}, standin.Behaviour{Routes: t.Rounds[round], Delay: delay}, func(e *evidence.Evidence, p record.Phase) bool {
		if p.Length() < atLeast {
			return false
		}
		r := e.Round(round)
		seen := p.Length() >= hold+plateauLength || r.InSlow.Capped && r.InSlow.Stayed() >= plateauLength
		return seen && !t.queueWorthWatching(r, p)
	})
}

// queueWorthWatching reports whether requests wait ever longer, and fast enough to pass timeout_within in time.
func (t *trial) queueWorthWatching(r *evidence.Round, p record.Phase) bool {
	if !r.QueueUndecided() {
		return false
	}
	q := r.QueueOf(r.Callers)
	return p.Length() < longestPressure(t.TimeoutWithin) && q.Phase.Kind == p.Kind &&
		(p.Length() < 2*plateauLength || q.Longest.Seconds()/p.Length().Seconds()*longestPressure(t.TimeoutWithin).Seconds() > 0.7*t.TimeoutWithin.Seconds())
}

// hang lasts until the calls have timed out or outlasted timeout_within, and have stopped rising or passed limit_within.
func (t *trial) hang(round int, atLeast time.Duration) bool {
	b := standin.Behaviour{Routes: t.Rounds[round], Faults: []record.Fault{record.Hang}}
	return t.disturb(record.Phase{Kind: record.Hung, Round: round}, b, func(e *evidence.Evidence, p record.Phase) bool {
		if p.Length() < atLeast {
			return false
		}
		r := e.Round(round)
		timeout, h := r.Timeout(), r.InHung
		waited := p.Length() - t.firstCallIn(e, p)
		old := slices.ContainsFunc(e.Arrived(p.Span, r.Routes...), func(c record.Call) bool { return c.End == record.InFlight && p.To-c.Arrived > timeout+time.Second })
		switch {
		case p.Length() >= longestPressure(t.TimeoutWithin):
			return true
		case waited < t.TimeoutWithin+1500*time.Millisecond && (timeout == 0 || old || waited < timeout+2*time.Second):
			return false
		case h.Capped:
			return (h.Stayed() >= plateauLength*3/4 || timeout > 0) && !t.queueWorthWatching(r, p)
		}
		// A low rate is made up for by a longer hang, for as long as that adds calls.
		rising := timeout == 0 && len(e.Arrived(p.Last(max(plateauLength, p.Length()/2)), r.Routes...)) > 0
		return !rising || h.Peak > t.LimitWithin+t.LimitWithin/10
	})
}

// firstCallIn is how far into a phase its first call came, which a cache may put off.
func (t *trial) firstCallIn(e *evidence.Evidence, p record.Phase) time.Duration {
	if calls := e.Arrived(p.Span, t.Rounds[p.Round]...); len(calls) > 0 {
		return calls[0].Arrived - p.From
	}
	return 0
}
