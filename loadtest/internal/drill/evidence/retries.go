package evidence

import (
	"time"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

// amplifiedFrom lies between a retry budget, which adds a tenth or a fifth, and one retry of every call.
const amplifiedFrom = 1.5

// Retried reports whether the service made the call again that a probe had disturbed once.
func (e *Evidence) Retried(p record.Probe) bool {
	hit, ok := e.Hit(p)
	use, calls := e.Uses[p.Request], e.callsOf(p)
	again := stats.Count(calls, func(c record.Call) bool { return c.Key == hit.Key }) > 1
	return ok && (use.Steady && len(calls) > len(use.To(e.StepOf(p.Target).Route)) || use.Distinct && again)
}

// Attempts is how often a request that is sent alone tries a call that always fails.
type Attempts struct {
	// Each is the attempts at one call, and Calls how many different calls it tried.
	Each, Calls int
	// Took is how long the request was busy with them.
	Took time.Duration
}

// AttemptsIn counts those of a probe that disturbed every call to its route.
func (e *Evidence) AttemptsIn(p record.Probe) Attempts {
	use, failed := e.Uses[p.Request], stats.Filter(e.callsOf(p), disturbed)
	a := Attempts{Each: len(failed), Calls: 1, Took: e.Lasted(record.Span{From: p.From, To: min(p.To, e.Exchanges[p.Exchange].Ended)})}
	if len(failed) == 0 {
		return a
	}
	a.Took = max(a.Took, min(p.To, failed[len(failed)-1].Ended)-p.From)
	keys, times := stats.Commonest(stats.Each(failed, func(c record.Call) int { return c.Key }))
	switch usual := len(use.To(e.StepOf(p.Target).Route)); {
	case usual == 1:
	case use.Distinct && (times[keys[0]] > 1 || !use.Steady):
		a.Each, a.Calls = times[keys[0]], len(keys)
	case len(failed) >= usual && len(failed)%usual == 0:
		a.Each, a.Calls = len(failed)/usual, usual
	}
	return a
}

// Storm is the end of a phase in which one request's call always failed, by when a breaker has opened and a budget is spent.
type Storm struct {
	Probe record.Probe
	Alone Attempts
	// Requests were sent in Window, and Calls arrived in it. Failed is all the calls of the phase.
	Window                  record.Span
	Requests, Calls, Failed int
	// Settled is false while requests that were sent at the start may still be making their attempts.
	Settled bool
}

// StormIn measures a Retrying phase.
func (e *Evidence) StormIn(p record.Phase) Storm {
	s := Storm{Probe: e.Probes[p.Probe], Alone: e.AttemptsIn(e.Probes[p.Probe])}
	route, sent := e.StepOf(s.Probe.Target).Route, e.Sent(p.Span, s.Probe.Request)
	const fewest = 8
	window := 2500 * time.Millisecond
	if len(sent) >= fewest {
		window = max(window, p.To-sent[len(sent)-fewest].Sent)
	}
	s.Window, s.Settled = p.Last(window), len(sent) >= fewest && p.Length() >= s.Alone.Took+window
	s.Requests, s.Failed = len(e.Sent(s.Window, s.Probe.Request)), len(e.Arrived(p.Span, route))

	// A call that comes again long after its request has ended is background work.
	old := e.lastKey(s.Window.From - 2*s.Alone.Took - time.Second)
	s.Calls = stats.Count(e.Arrived(s.Window, route), func(c record.Call) bool { return !e.Uses[s.Probe.Request].Unique || c.Key > old })
	return s
}

// Each is the attempts at each call of each request.
func (s Storm) Each() float64 { return float64(s.Calls) / float64(max(1, s.Requests*s.Alone.Calls)) }

// Amplified reports whether retries still multiply the calls.
func (s Storm) Amplified() bool { return s.Each() >= amplifiedFrom }

// HeldBack reports whether most requests made no call at all.
func (s Storm) HeldBack() bool { return s.Each() < 0.5 }

// Covers reports whether a storm also shows what becomes of the retries of a call after a fault. It fails every call to
// its route, so it reaches a later one only if the request goes on. What holds back after a 500 does so after a 503.
func (e *Evidence) Covers(s Storm, t record.Target, fault record.Fault) bool {
	first, _ := e.ProbeOf(s.Probe.Target, s.Probe.Fault)
	sameCall := t == s.Probe.Target || t.Request == s.Probe.Request && e.StepOf(t).Route == e.StepOf(s.Probe.Target).Route && e.Retried(first)
	return sameCall && (fault == s.Probe.Fault || fault == record.Status503 && s.Probe.Fault == record.Status500 && s.HeldBack())
}
