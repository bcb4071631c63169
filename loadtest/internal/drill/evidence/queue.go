package evidence

import (
	"slices"
	"time"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

// A Queue is what became of the requests that found the calls at their height.
type Queue struct {
	// Sent is how many there were. Refused were turned away, and Delayed waited for longer than their calls take.
	Sent, Refused, Delayed int
	// Stray counts the refusals, in place of Refused, if they were too few to stop the queue from growing.
	Stray int
	// Longest is the longest that one of them waited beyond that.
	Longest time.Duration
	// Waiting is how many were unanswered, and in no call, at the end of the phase.
	Waiting int
	Phase   record.Phase
	// kept is the longest that any of them was unanswered.
	kept time.Duration
}

// QueueOf looks at some of the callers in the phase that says more: one with refusals, or else the longer waits.
// The slow phase comes first, since a breaker ends a queue only when calls fail.
func (r *Round) QueueOf(requests []int) Queue {
	slow, hung := r.queueIn(r.Slow, r.InSlow, requests), r.queueIn(r.Hung, r.InHung, requests)
	// Refusals in the hang bound nothing if requests waited much longer than that while the calls were slow.
	outwaited := slow.Longest > 2*hung.kept+time.Second
	if slow.Refused > 0 || slow.Longest > r.TimeoutWithin || outwaited || hung.Refused == 0 && slow.Longest >= hung.Longest {
		return slow
	}
	return hung
}

func (r *Round) queueIn(p record.Phase, h Height, requests []int) (q Queue) {
	if !h.Capped {
		return q
	}
	q.Phase, q.Waiting = p, r.queued(p.To-tick)
	for _, i := range requests {
		hold, lead := r.hold(p, i), r.Uses[i].To(r.Routes...)[0].After
		if p.Kind == record.Hung && len(r.firstHangUps()) == 0 {
			hold = 0 // no call ends, so none that came at the height has had its turn
		}
		for _, x := range r.Sent(record.Span{From: h.ticks[0] - lead, To: p.To - lead}, i) {
			waited := r.Lasted(record.Span{From: x.Sent, To: min(x.Ended, p.To)})
			early := waited < lead+hold*4/5 && r.Uses[i].Always
			q.Sent, q.kept = q.Sent+1, max(q.kept, waited)
			switch beyond := waited - hold - r.Usual(i, x.Sent).Typical; {
			case x.Failure == record.Expired:
			case x.Ended < p.To && (early || r.Wrong(x) && (p.Kind != record.Hung || hold == 0)):
				q.Refused++
			case beyond > max(100*time.Millisecond, hold/5):
				q.Delayed++
				q.Longest = max(q.Longest, beyond)
			}
		}
	}
	// A request that waits a while and is then refused looks like one that timed out, but there are more of them than hang-ups.
	if p.Kind == record.Hung && q.Refused == 0 {
		hangUps := stats.Count(r.Arrived(p.Span, r.Routes...), func(c record.Call) bool { return p.Has(c.Ended) })
		ended := stats.Count(r.Sent(p.Span, r.Callers...), func(x record.Exchange) bool { return p.Has(x.Ended) })
		if surplus := float64(ended) - float64(hangUps)/r.parallel; surplus >= 3+0.1*float64(ended) && q.Delayed > 0 && r.calling() == 1 {
			q.Refused = int(surplus)
		}
	}
	const lately = 1500 * time.Millisecond
	growing := float64(q.Waiting-r.queued(p.To-lately)) > 2+0.2*r.Rate(r.Callers)*lately.Seconds()
	if q.Delayed > 0 && growing || 50*q.Refused < q.Sent && q.Delayed > 5*q.Refused {
		q.Stray, q.Refused = q.Refused, 0
	}
	return q
}

// queued is how many requests were unanswered and in no call, beyond those that are always at work on something else.
func (r *Round) queued(t record.Time) int { return max(0, r.Open.At(t)-r.Busy()-r.atWork) }

// Throttled reports whether the limit touched these requests.
func (q Queue) Throttled() bool { return q.Refused+q.Delayed > 0 && 20*(q.Refused+q.Delayed) >= q.Sent }

// QueueUndecided reports whether requests wait for a limit of its own, with none refused and none yet past timeout_within.
func (r *Round) QueueUndecided() bool {
	return r.Bound == OwnLimit && !r.Later && slices.ContainsFunc(r.Handlers(), func(requests []int) bool {
		q := r.QueueOf(requests)
		return q.Delayed > 0 && q.Refused == 0 && q.Longest <= r.TimeoutWithin
	})
}

// Behind is how many calls a service that calls later still owed at the end of a phase.
func (r *Round) Behind(p record.Phase) (owed int) {
	for _, i := range r.Callers {
		owed += stats.Count(r.Ended(p.Span, i), r.Right) * len(r.Uses[i].To(r.Routes...))
	}
	return max(0, owed-len(r.Arrived(p.Span, r.Routes...)))
}
