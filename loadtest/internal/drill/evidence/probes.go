package evidence

import (
	"fmt"
	"slices"
	"time"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

// TimeoutSlack lets a timeout of exactly timeout_within pass.
const TimeoutSlack = 400 * time.Millisecond

// maxTargets is how many calls of one request are probed.
const maxTargets = 20

// Targets are the calls to probe: every call of a request that makes a few, and otherwise the first to each
// route and the last. whole is false if some had to be left out.
func (e *Evidence) Targets() (all []record.Target, whole bool) {
	const few = 4
	whole = true
	for _, request := range e.Callers() {
		use := e.Uses[request]
		var own []record.Target
		for i := range use.Steps {
			if use.Earlier(i) == 0 || use.Steady && (len(use.Steps) <= few || i == len(use.Steps)-1) {
				own = append(own, record.Target{Request: request, Step: i})
			}
		}
		all, whole = append(all, own[:min(len(own), maxTargets)]...), whole && len(own) <= maxTargets
	}
	return all, whole
}

// StepOf returns the call that a target names.
func (e *Evidence) StepOf(t record.Target) record.Step { return e.Uses[t.Request].Steps[t.Step] }

// Call names a target, as in: the call POST /charges of "buy".
func (e *Evidence) Call(t record.Target) string {
	use, route := e.Uses[t.Request], e.StepOf(t).Route
	if same := len(use.To(route)); same > 1 {
		return fmt.Sprintf("call %d of the %d that %s makes to %s", use.Earlier(t.Step)+1, same, e.Named(t.Request), route)
	}
	return fmt.Sprintf("the call %s of %s", route, e.Named(t.Request))
}

// callsOf returns a probe's calls to its route. It leaves out background work on earlier requests, where that can be told.
func (e *Evidence) callsOf(p record.Probe) []record.Call {
	old := e.lastKey(p.From)
	return stats.Filter(e.Arrived(p.Span, e.StepOf(p.Target).Route), func(c record.Call) bool { return !e.Uses[p.Request].Unique || c.Key > old })
}

// lastKey is the highest key of the calls before a time. A call with a higher one repeats none of them.
func (e *Evidence) lastKey(before record.Time) (key int) {
	for i := 0; i < len(e.Calls) && e.Calls[i].Arrived < before; i++ {
		key = max(key, e.Calls[i].Key)
	}
	return key
}

func disturbed(c record.Call) bool { return c.Fault != record.NoFault }

// Hit returns the call that a probe disturbed, if its request made one.
func (e *Evidence) Hit(p record.Probe) (record.Call, bool) {
	if hit := stats.Filter(e.callsOf(p), disturbed); len(hit) > 0 {
		return hit[0], true
	}
	return record.Call{}, false
}

// ProbeOf returns the last probe that gave a fault to that one call and did not miss it.
func (e *Evidence) ProbeOf(t record.Target, fault record.Fault) (record.Probe, bool) {
	for _, p := range slices.Backward(e.Probes) {
		if p.Target == t && p.Fault == fault && !p.Every {
			if _, hit := e.Hit(p); hit {
				return p, true
			}
		}
	}
	return record.Probe{}, false
}

// A Hang is what the service did about one call that got no answer.
type Hang struct {
	record.Probe
	// Lasted is how long the call was open. TimedOut is true if the service then gave it up, and lived on.
	Lasted   time.Duration
	TimedOut bool
	// Answered is when the service answered its own client, if it did so well before the call ended.
	Answered time.Duration
}

// HangOf is false if no probe made that call hang.
func (e *Evidence) HangOf(t record.Target) (Hang, bool) {
	p, ok := e.ProbeOf(t, record.Hang)
	if !ok {
		return Hang{}, false
	}
	call, _ := e.Hit(p)
	x := e.Exchanges[p.Exchange]
	// A process that dies closes both of its sockets at once. So does a timeout, if the service had begun its own answer.
	lostWithIt := x.Failure == record.Broken && x.Status == 0 && (x.Ended-call.Ended).Abs() < 100*time.Millisecond
	h := Hang{Probe: p, Lasted: e.Lasted(call.Open()), TimedOut: e.TimedOut(call) && !lostWithIt}
	if x.Status != 0 && x.Ended < min(call.Ended, e.To)-time.Second && !e.StepOf(t).Later {
		h.Answered = x.Open().Length()
	}
	return h, true
}

// Timeouts are those that the probes of some routes, or of any, measured.
func (e *Evidence) Timeouts(routes ...string) (all []time.Duration) {
	targets, _ := e.Targets()
	for _, t := range targets {
		if h, _ := e.HangOf(t); h.TimedOut && record.Matches(routes, e.StepOf(t).Route) {
			all = append(all, h.Lasted)
		}
	}
	return all
}

// Patience is the shortest time after which the service gave up a call to some routes, or to any, whether or not it
// closed the call. It is record.Never if it gave up none.
func (e *Evidence) Patience(routes ...string) time.Duration {
	targets, _ := e.Targets()
	least := slices.Min(append(e.Timeouts(routes...), record.Never))
	for _, t := range targets {
		if h, _ := e.HangOf(t); h.Answered > 0 && record.Matches(routes, e.StepOf(t).Route) {
			least = min(least, max(h.Answered-e.StepOf(t).After, h.Answered/10))
		}
	}
	return least
}

// A Transaction is one that a request began before a call, and kept open during it.
type Transaction struct {
	record.Probe
	Statement string
}

// WhileHung returns the samples that were read while a probe's call hung.
func (e *Evidence) WhileHung(p record.Probe) []record.Sample {
	call, hit := e.Hit(p)
	return stats.Filter(p.Samples, func(s record.Sample) bool { return hit && s.At-s.Took > call.Arrived && s.At+s.Took < call.Ended })
}

// Transactions returns those that the probes found. With one request in the service, a transaction that began
// between the request and its call, and stood still from then on, can only be that request's.
func (e *Evidence) Transactions() (all []Transaction) {
	for _, p := range e.Probes {
		samples := e.WhileHung(p)
		if len(samples) == 0 || p.Fault != record.Hang {
			continue
		}
		call, _ := e.Hit(p)
		found := Transaction{Probe: p}
		if stats.Share(samples, func(s record.Sample) bool {
			slack := s.Took + 10*time.Millisecond
			return slices.ContainsFunc(s.Transactions, func(t record.Transaction) bool {
				ours := t.Began >= e.Exchanges[p.Exchange].Sent-slack && t.IdleSince <= call.Arrived+slack
				if ours {
					found.Statement = t.Statement
				}
				return ours
			})
		}) == 1 {
			all = append(all, found)
		}
	}
	return all
}
