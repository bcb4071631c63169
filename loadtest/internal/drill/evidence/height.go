package evidence

import (
	"cmp"
	"math"
	"slices"
	"time"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

// Height is how high the calls in flight rose in a phase that held them up.
type Height struct {
	// Peak is the most calls that were open, and Plateau the level at which they stayed.
	Peak, Plateau int
	// Demand is how many the load would have put in flight with nothing in its way, and Capped is true
	// if the calls stayed clearly under it.
	Demand int
	Capped bool
	// Abandoned is true if calls piled up that no request waited for any more.
	Abandoned bool
	// ticks are those at which the calls were at their height.
	ticks moments
}

// Stayed is how long the calls were at their height.
func (h Height) Stayed() time.Duration { return h.ticks.length() }

// fanOut is how many calls of the round a request makes side by side, and how many times in turn.
func (r *Round) fanOut(request int) (parallel float64, turns int) {
	steps := r.Uses[request].To(r.Routes...)
	distinct, _ := stats.Commonest(stats.Each(steps, func(s record.Step) int { return s.Turn }))
	return float64(len(steps)) / float64(max(1, len(distinct))), len(distinct)
}

// hold is the least time for which a request can be counted on to have a call in flight.
func (r *Round) hold(p record.Phase, request int) time.Duration {
	if p.Kind == record.Hung {
		return cmp.Or(stats.Quantile(r.firstHangUps(), 0.25), p.Length())
	}
	_, turns := r.fanOut(request)
	return time.Duration(turns) * (p.Delay + r.Uses[request].To(r.Routes...)[0].Takes)
}

// calling is the share of the callers' requests that call, which a cache makes less than 1.
func (r *Round) calling() float64 {
	baseline, expected := r.baselineAt(r.Slow.From).Span, 0
	for _, i := range r.Callers {
		expected += len(r.Sent(baseline, i)) * len(r.Uses[i].To(r.Routes...))
	}
	if !slices.ContainsFunc(r.Callers, func(i int) bool { return !r.Uses[i].Always }) {
		return 1
	}
	return min(1, float64(len(r.Arrived(baseline, r.Routes...)))/float64(max(1, expected)))
}

// HeightIn compares the calls in flight with Little's law. Demand counts the requests that were
// really sent, so a sender that lags makes no plateau.
func (r *Round) HeightIn(p record.Phase) (h Height) {
	if p.Length() == 0 || r.Spoilt(p.Span) {
		return h
	}
	if h.Peak = r.InFlight.Peak(p.Span); h.Peak == 0 {
		return h
	}
	h.Plateau = h.Peak
	h.ticks = stats.Filter(ticks(p.Span), func(t record.Time) bool { return r.InFlight.At(t) >= max(1, h.Peak-max(1, h.Peak/10)) })

	demand, calling := make([]float64, len(h.ticks)), r.calling()
	for _, i := range r.Callers {
		parallel, _ := r.fanOut(i)
		hold := r.hold(p, i)
		for n, t := range h.ticks {
			demand[n] += calling * parallel * float64(len(r.Sent(record.Span{From: max(p.From, t-hold), To: t}, i)))
		}
	}
	margin := max(3, 0.06*float64(h.Peak))
	if calling < 0.9 {
		margin += 2 * math.Sqrt(float64(h.Peak)) // which requests miss a cache is chance
	}
	h.Demand, h.Abandoned = int(math.Round(stats.Quantile(demand, 0.75))), r.abandoned(p)
	ourCeiling := slices.ContainsFunc(r.Arrived(p.Span), func(c record.Call) bool { return c.End == record.NoRoom })
	if h.Capped = float64(h.Demand) >= float64(h.Peak)+margin && !h.Abandoned && !ourCeiling; h.Capped {
		h.Plateau = r.plateau(p, h)
	}
	return h
}

// abandoned looks for a service that answers its clients and makes new calls, and closes none of the old ones.
func (r *Round) abandoned(p record.Phase) bool {
	end := p.To - tick
	return p.Kind == record.Hung && !r.Later && len(r.Callers) > 0 && len(r.firstHangUps()) == 0 &&
		float64(r.InFlight.At(end)) > 1.3*r.parallel*float64(max(0, r.Open.At(end)-r.atWork))+2 && len(r.Arrived(p.Last(p.Length()/2), r.Routes...)) > 0
}

// plateau is the exact level. Until the first call ends, none comes or goes to blur it.
func (r *Round) plateau(p record.Phase, h Height) int {
	level := stats.Quantile(stats.Each(h.ticks, r.InFlight.At), 0.75)
	if calls := r.Arrived(p.Span, r.Routes...); len(calls) > 0 {
		level = max(level, r.InFlight.At(min(calls[0].Ended, p.To)-tick))
	}
	return min(level, h.Peak)
}

// firstHangUps are the lengths of the hung calls that arrived before any timed out. Later ones may have
// spent part of their request's deadline in a queue.
func (r *Round) firstHangUps() []time.Duration {
	timedOut := stats.Filter(r.Arrived(r.Hung.Span, r.Routes...), func(c record.Call) bool { return r.Hung.Has(c.Ended) && r.TimedOut(c) })
	first := stats.Filter(timedOut, func(c record.Call) bool { return c.Arrived < timedOut[0].Ended })
	return stats.Each(first, func(c record.Call) time.Duration { return r.Lasted(c.Open()) })
}

// Timeout is how long the service waited for the round's hung calls, or 0 if it hung up on none.
func (r *Round) Timeout() time.Duration { return stats.Median(r.firstHangUps()) }

// Turns is the most calls that a request of the round makes one after another, and the longest that one usually takes.
func (r *Round) Turns() (most int, takes time.Duration) {
	for _, i := range r.Callers {
		_, turns := r.fanOut(i)
		most = max(most, turns)
		for _, step := range r.Uses[i].To(r.Routes...) {
			takes = max(takes, step.Takes)
		}
	}
	return max(1, most), takes
}
