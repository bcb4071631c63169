package drill

import (
	"math"
	"slices"
	"sort"
	"time"
)

// tick is how often the calls in flight are counted.
const tick = 25 * time.Millisecond

// height is how high the calls in flight rose while the dependency was slow or hung.
type height struct {
	calls int
	// demand is how many the load would have put in flight with nothing in its way, and capped is true
	// if the calls stayed clearly under it.
	demand int
	capped bool
	// slow and hung are the ticks of each phase at which the calls were at their height.
	slow, hung []time.Time
	// parallel is how many calls one request has in flight at once.
	parallel float64
}

// requests is how many requests were in a call at the height.
func (h height) requests() int { return int(math.Round(float64(h.calls) / max(1, h.parallel))) }

// moments are times in order.
type moments []time.Time

func inOrder(times []time.Time) moments {
	return slices.SortedFunc(slices.Values(filter(times, func(t time.Time) bool { return !t.IsZero() })), time.Time.Compare)
}

func (m moments) upTo(t time.Time) int {
	return sort.Search(len(m), func(i int) bool { return m[i].After(t) })
}

// inFlight returns the number of calls in flight as a function of time.
func (r *record) inFlight() func(time.Time) int {
	arrived := inOrder(each(r.calls, func(c call) time.Time { return c.arrived }))
	ended := inOrder(each(r.calls, func(c call) time.Time { return c.ended }))
	return func(t time.Time) int { return arrived.upTo(t) - ended.upTo(t) }
}

// unanswered returns the number of open requests to the callers as a function of time.
func (r *record) unanswered() func(time.Time) int {
	sent, ended := r.callerMoments()
	return func(t time.Time) int { return sent.upTo(t) - ended.upTo(t) }
}

func (r *record) callerMoments() (sent, ended moments) {
	log := r.of(r.callers()...)
	return inOrder(each(log, func(e exchange) time.Time { return e.sent })), inOrder(each(log, func(e exchange) time.Time { return e.ended }))
}

func (s span) ticks() (all []time.Time) {
	for t := s.from; t.Before(s.to); t = t.Add(tick) {
		all = append(all, t)
	}
	return all
}

// measureHeight compares the calls in flight with Little's law. Demand counts the requests that were
// really sent, so a generator that lags makes no plateau.
func (r *record) measureHeight() (h height) {
	inFlight := r.inFlight()
	slowTicks := r.slow.ticks()
	if r.spoilt(r.slow) {
		slowTicks = nil // the hang can do without it
	}
	// A hang-up is noticed a moment after the next call arrives, so a height must last three ticks.
	for _, t := range slices.Concat(slowTicks, r.hung.ticks()) {
		h.calls = max(h.calls, min(inFlight(t), inFlight(t.Add(-tick)), inFlight(t.Add(-2*tick))))
	}
	if h.calls == 0 {
		return h
	}
	atHeight := func(t time.Time) bool { return inFlight(t) >= max(1, h.calls-max(1, h.calls/10)) }
	h.slow, h.hung = filter(slowTicks, atHeight), filter(r.hung.ticks(), atHeight)

	sent, _ := r.callerMoments()
	h.parallel = r.parallelCalls(sent, inFlight, h.calls)
	margin := max(3, 0.06*float64(h.calls))
	if h.parallel < 0.9 {
		margin += 2 * math.Sqrt(float64(h.calls)) // which requests miss a cache is chance
	}
	for _, phase := range []struct {
		span
		ticks []time.Time
		hold  time.Duration
	}{{r.slow, h.slow, r.delay}, {r.hung, h.hung, r.shortestHang()}} {
		demand := quantile(each(phase.ticks, func(t time.Time) float64 {
			return h.parallel * float64(sent.upTo(t)-sent.upTo(t.Add(-min(phase.hold, t.Sub(phase.from)))))
		}), 0.75)
		h.demand = max(h.demand, int(math.Round(demand)))
		h.capped = h.capped || demand >= float64(h.calls)+margin
	}
	if slices.ContainsFunc(r.calls, func(c call) bool { return c.how == callRefused }) {
		h.capped = false // the ceiling was ours
	}
	if h.capped {
		h.calls = r.plateau(h, inFlight)
	}
	return h
}

// plateau is the exact level. Until the first hang-up no call comes or goes to blur it.
func (r *record) plateau(h height, inFlight func(time.Time) int) int {
	ticks := slices.Concat(h.slow, h.hung)
	level := quantile(each(ticks, inFlight), 0.75)
	if calls := arrivedIn(r.calls, r.hung); len(calls) > 0 && calls[0].timedOut() {
		level = max(level, inFlight(calls[0].ended.Add(-tick)))
	}
	// Calls that the service has given up but left open pile up behind its limit, while new ones keep coming.
	stillCalling := len(arrivedIn(r.calls, span{r.hung.to.Add(-r.hung.length() / 3), r.hung.to})) > 0
	waiting := int(math.Ceil(h.parallel)) * quantile(each(ticks, r.unanswered()), 0.5)
	if r.timeout() == 0 && r.callsWhileOpen() && stillCalling && waiting > 0 && level > 3*waiting/2 {
		return waiting
	}
	return level
}

// parallelCalls tells calls made side by side from calls made in turn, by how fast they rose in the hang.
func (r *record) parallelCalls(sent moments, inFlight func(time.Time) int, top int) float64 {
	calls := r.callsEach(r.baseline)
	if calls < 1.5 {
		return min(calls, 1)
	}
	for _, t := range r.hung.ticks() {
		if n := inFlight(t); 2*n >= top {
			return min(max(1, math.Round(float64(n)/float64(max(1, sent.upTo(t)-sent.upTo(r.hung.from))))), math.Round(calls))
		}
	}
	return 1
}

// firstHangUps are the lengths of the hung calls that arrived before any timed out. Later ones may have
// spent part of their request's deadline in a queue.
func (r *record) firstHangUps() []time.Duration {
	timedOut := filter(arrivedIn(r.calls, r.hung), func(c call) bool { return c.timedOut() && r.hung.has(c.ended) })
	if len(timedOut) == 0 {
		return nil
	}
	return each(filter(timedOut, func(c call) bool { return c.arrived.Before(timedOut[0].ended) }), call.length)
}

// timeout is how long a caller waits for a hung call, or 0 if none hung up.
func (r *record) timeout() time.Duration { return quantile(r.firstHangUps(), 0.5) }

// shortestHang is the least time for which a hung call can be counted on to stay in flight.
func (r *record) shortestHang() time.Duration {
	if lengths := r.firstHangUps(); len(lengths) > 0 {
		return quantile(lengths, 0.25)
	}
	return r.hung.length()
}
