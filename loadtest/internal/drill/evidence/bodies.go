package evidence

import (
	"slices"
	"time"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

// BodyTargets are the calls whose answers are made to stall, once for the requests that run the same code. It leaves out
// a call that no request waits for, since nothing then shows whether the service reads its answer.
func (e *Evidence) BodyTargets() (kept []record.Target) {
	targets, _ := e.Targets()
	for _, t := range targets {
		if !e.StepOf(t).Later && !slices.ContainsFunc(kept, func(other record.Target) bool {
			return e.sameHandler(t.Request, other.Request) && t.Step == other.Step && e.StepOf(t).Route == e.StepOf(other).Route
		}) {
			kept = append(kept, t)
		}
	}
	return kept
}

// A Stall is what the service did about one answer that stopped half way.
type Stall struct {
	record.BodyProbe
	Call record.Call
	// Waits is false if the request went on without the rest of the body.
	Waits bool
	// Lasted is how long after the last byte both the call and its request were open. TimedOut is true if the service then hung up.
	Lasted   time.Duration
	TimedOut bool
}

// BodyStalls returns the probes that reached their call, with an answer that had a body.
func (e *Evidence) BodyStalls() (all []Stall) {
	for _, p := range e.BodyProbes {
		call, hit := e.Hit(p.Probe)
		x := e.Exchanges[p.Exchange]
		wentOn := call.End == record.HungUp || e.Right(x) && x.Ended < call.Ended
		if !hit || p.Stalled == 0 && !wentOn {
			continue
		}
		s, end := Stall{BodyProbe: p, Call: call}, min(call.Ended, x.Ended)
		if p.Stalled != 0 && end > p.Stalled {
			s.Lasted = e.Lasted(record.Span{From: p.Stalled, To: end})
			asUsual := e.Right(x) && (x.Open().Length()-e.Usual(x.Request, x.Sent).Typical).Abs() < (end-call.Arrived)/2
			s.Waits = !asUsual && s.Lasted >= min(e.Patience(call.Route)/4, 250*time.Millisecond)
			s.TimedOut = s.Waits && e.TimedOut(call)
		}
		all = append(all, s)
	}
	return all
}

// OverdueAfter is how long an answer must stall to show that nothing times it out. A request that
// ignores the body stays open for the rest of its own work.
func (e *Evidence) OverdueAfter(t record.Target) time.Duration {
	step := e.StepOf(t)
	return e.TimeoutWithin + TimeoutSlack + max(0, e.Requests[t.Request].Alone-step.After-step.Takes)
}

// BodyTransactions returns those that a request kept open while its answer stalled. A short one for each event
// is not in two samples, and one that was busy well after the last byte is somebody else's.
func (e *Evidence) BodyTransactions() (all []Transaction) {
	const lastEventWithin = 300 * time.Millisecond
	for _, s := range e.BodyStalls() {
		x := e.Exchanges[s.Exchange]
		samples := stats.Filter(s.Samples, func(one record.Sample) bool { return one.At+one.Took < min(s.Call.Ended, x.Ended) })
		if !s.Waits || len(samples) < 2 {
			continue
		}
		before, last := samples[len(samples)-2], samples[len(samples)-1]
		slack := before.Took + last.Took + 10*time.Millisecond
		if i := slices.IndexFunc(last.Transactions, func(t record.Transaction) bool {
			return t.Began >= x.Sent-slack && t.IdleSince <= min(before.At, s.Stalled+lastEventWithin)
		}); i >= 0 {
			all = append(all, Transaction{Probe: s.Probe, Statement: last.Transactions[i].Statement})
		}
	}
	return all
}

func (r *Round) stalls() []Stall {
	return stats.Filter(r.BodyStalls(), func(s Stall) bool { return record.Matches(r.Routes, s.Call.Route) })
}

// WaitsForBodies reports whether every request that was tried waits for the end of the round's answers.
// A body that nobody reads keeps its call in flight, and holds nothing else.
func (r *Round) WaitsForBodies() bool {
	return len(r.stalls()) > 0 && !r.Later && !slices.ContainsFunc(r.stalls(), func(s Stall) bool { return !s.Waits })
}

// QueriesMidway reports whether a request ran a statement after the answer to its call had begun, and before it ended.
func (r *Round) QueriesMidway() bool {
	return slices.ContainsFunc(r.stalls(), func(s Stall) bool {
		return s.Waits && slices.ContainsFunc(s.Samples, func(one record.Sample) bool { return one.At < s.Call.Ended && one.Active >= s.Call.Arrived })
	})
}

// OutwaitsItsTimeout reports whether the round's calls may last longer than their timeout, as long as bytes keep coming.
func (r *Round) OutwaitsItsTimeout() bool {
	return !slices.ContainsFunc(r.stalls(), func(s Stall) bool {
		h, _ := r.HangOf(s.Target)
		return s.TimedOut && r.Lasted(s.Call.Open()) < h.Lasted+max(h.Lasted/10, (s.Stalled-s.Call.Arrived)/2)
	})
}

// Streamed measures a round's latest phase of slow bodies as if that were its slow phase. It is false if there is none.
func (e *Evidence) Streamed(index int) (*Round, bool) {
	phases := stats.Filter(e.PhasesOf(record.Streaming), func(p record.Phase) bool { return p.Round == index })
	if len(phases) == 0 {
		return nil, false
	}
	p := phases[len(phases)-1]
	// An answer with few events ends sooner than planned, and the calls that the load asks for are fewer by as much.
	ended := stats.Filter(e.Arrived(p.Span, e.Rounds[index]...), func(c record.Call) bool { return p.Has(c.Ended) })
	if len(ended) > 0 {
		_, takes := (&Round{Evidence: e, Routes: e.Rounds[index], Callers: e.Callers(e.Rounds[index]...)}).Turns()
		p.Delay = min(p.Delay, stats.Median(stats.Each(ended, func(c record.Call) time.Duration { return c.Open().Length() }))-takes)
	}
	return e.measure(index, p, record.Phase{}), true
}

// SentSlowly reports whether the trial tried slow bodies on every call, and under load if the service waits for them.
func (e *Evidence) SentSlowly() bool {
	targets, whole := e.Targets()
	stalls := e.BodyStalls()
	if !whole || len(stalls) == 0 || len(stalls) < len(e.BodyTargets()) || slices.ContainsFunc(targets, func(t record.Target) bool { return e.StepOf(t).Later }) {
		return false
	}
	for i := range e.Rounds {
		if r, ran := e.Streamed(i); (!ran || e.Spoilt(r.Slow.Span)) && slices.ContainsFunc(e.Round(i).stalls(), func(s Stall) bool { return s.Waits }) {
			return false
		}
	}
	return true
}

// Left counts the clients of some requests that hung up.
func (e *Evidence) Left(requests ...int) int {
	return stats.Count(sentIn(e.Exchanges, e.Span), func(x record.Exchange) bool { return x.Failure == record.Left && slices.Contains(requests, x.Request) })
}
