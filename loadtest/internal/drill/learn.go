package drill

import (
	"cmp"
	"slices"
	"time"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/drill/standin"
	"headroom/loadtest/internal/stats"
)

const (
	// traceDelay is added to each call while the drill learns. It shows which calls are made side by side,
	// and whether a request waits for its call: a quick read cannot be open for the whole of somebody else's.
	traceDelay = 60 * time.Millisecond
	// A trace goes on for shortWait after its answer, or longWait if a queue may stand before the call.
	shortWait = 150 * time.Millisecond
	longWait  = 2500 * time.Millisecond
	// idleLength is how long the drill listens for calls that come with no request.
	idleLength = time.Second
	// A request is traced fewestTraces times, or mostTraces if only some of them call.
	fewestTraces, mostTraces = 3, 8
)

// A trace is one request that was sent alone, and the calls to each dependency until a little after its answer.
type trace struct {
	record.Exchange
	calls        [][]record.Call
	usedDatabase bool
}

// learn finds out what each request calls.
func (r *runner) learn() {
	contact, _ := r.sender.Log()
	for _, s := range r.standIns {
		s.Set(standin.Behaviour{Delay: traceDelay})
		defer s.Set(standin.Behaviour{})
	}
	r.pause(shortWait)
	r.background = r.routesDuring(idleLength)
	for request := range r.requests {
		traces := r.traces(request, shortWait)
		if stray := r.routesDuring(idleLength); slices.ContainsFunc(stray, func(route string) bool { return !slices.Contains(r.background, route) }) {
			// These are either the request's own, from a queue, or a timer's, which go on without it.
			traces = r.traces(request, longWait)
			r.pause(longWait)
			r.background = append(r.background, r.routesDuring(2*longWait)...)
		}
		var delays time.Duration
		for i, t := range r.record.Trials {
			inBackground := func(route string) bool { return slices.Contains(r.background, t.Dependency+" "+route) }
			r.dropOthersCalls(traces, i, inBackground)
			use := usageOf(traces, i, inBackground)
			// A cache was empty for the first request.
			use.Seldom = !use.Calls() && (use.Seldom || slices.ContainsFunc(contact, func(x record.Exchange) bool {
				return x.Request == request && slices.ContainsFunc(r.standIns[i].Calls(x.Sent), func(c record.Call) bool {
					return c.Ended <= x.Ended && !inBackground(c.Route) && !calledLater(t.Uses, c.Route)
				})
			}))
			turns, _ := stats.Commonest(stats.Each(stats.Filter(use.Steps, func(s record.Step) bool { return !s.Later }), func(s record.Step) int { return s.Turn }))
			t.Uses[request], delays = use, delays+time.Duration(len(turns))*traceDelay
		}
		known := &r.record.Requests[request]
		latency := stats.Median(stats.Each(traces, func(t trace) time.Duration { return t.Open().Length() }))
		known.Alone = min(known.Alone, max(time.Millisecond, latency-delays))
		known.UsesDatabase = stats.Share(traces, func(t trace) bool { return t.usedDatabase }) > 0.9
	}
}

// calledLater reports whether some request leaves a call to a route for after its answer.
func calledLater(uses []record.Use, route string) bool {
	return slices.ContainsFunc(uses, func(use record.Use) bool {
		return slices.ContainsFunc(use.Steps, func(s record.Step) bool { return s.Later && record.Matches([]string{s.Route}, route) })
	})
}

// dropOthersCalls takes out of the traces the background calls that only fell within a slow request.
// Such a call can be delayed, and the request takes no longer.
func (r *runner) dropOthersCalls(traces []trace, dependency int, inBackground func(route string) bool) {
	const delay = 400 * time.Millisecond
	var routes []string
	for _, t := range traces {
		routes = append(routes, stats.Each(t.waitedFor(dependency), func(c record.Call) string { return c.Route })...)
	}
	routes, _ = stats.Commonest(stats.Filter(routes, inBackground))
	usual := stats.Median(stats.Each(traces, func(t trace) time.Duration { return t.Open().Length() }))
	for _, route := range routes {
		r.standIns[dependency].Set(standin.Behaviour{Routes: []string{route}, Delay: delay})
		x := r.answer(r.sender.One(traces[0].Request), firstAnswerWithin)
		r.standIns[dependency].Set(standin.Behaviour{Delay: traceDelay})
		if x.Succeeded() && x.Open().Length() < usual+delay/4 {
			for _, t := range traces {
				t.calls[dependency] = stats.Filter(t.calls[dependency], func(c record.Call) bool { return c.Route != route })
			}
		}
	}
}

// routesDuring waits, and returns each dependency and route that was called meanwhile.
func (r *runner) routesDuring(length time.Duration) (routes []string) {
	from := r.clock()
	r.pause(length)
	for _, s := range r.standIns {
		routes = append(routes, stats.Each(s.Calls(from), func(c record.Call) string { return s.Name + " " + c.Route })...)
	}
	return routes
}

func (r *runner) traces(request int, wait time.Duration) (all []trace) {
	uneven := func() bool {
		for i := range r.standIns {
			if calling := stats.Count(all, func(t trace) bool { return len(t.waitedFor(i)) > 0 }); calling > 0 && calling < len(all) {
				return true
			}
		}
		return false
	}
	for len(all) < fewestTraces || len(all) < mostTraces && uneven() {
		_, before := r.readDatabase()
		t := trace{Exchange: r.answer(r.sender.One(request), firstAnswerWithin)}
		sample, _ := r.readDatabase()
		r.pause(wait)
		_, after := r.readDatabase()
		t.usedDatabase = sample.Active > 0 && sample.Active >= t.Sent-sample.Took-time.Millisecond || after > before
		for _, s := range r.standIns {
			// Calls that are made one after another may still be coming.
			r.await(firstAnswerWithin/4, traceDelay, func() bool {
				return !slices.ContainsFunc(s.Calls(t.Sent), func(c record.Call) bool { return c.Arrived <= t.Ended+wait && c.End == record.InFlight })
			})
			t.calls = append(t.calls, s.Calls(t.Sent))
		}
		all = append(all, t)
	}
	return all
}

// readDatabase returns a sample, which is empty if there is none to be had, and the uses so far that no sample shows.
func (r *runner) readDatabase() (sample record.Sample, unseen int) {
	if r.database == nil {
		return sample, 0
	}
	sample, _ = r.database.Read(r.ctx) // the log has the failure
	return sample, r.database.Log().Unseen
}

func (t trace) waitedFor(dependency int) []record.Call {
	return stats.Filter(t.calls[dependency], func(c record.Call) bool { return c.Ended <= t.Ended })
}

// usageOf takes a call that a request did not wait for as its own only if every trace has one, and none came without a request.
func usageOf(traces []trace, dependency int, inBackground func(route string) bool) (use record.Use) {
	later := func(t trace) []record.Call {
		return stats.Filter(t.calls[dependency], func(c record.Call) bool { return c.Ended > t.Ended && !inBackground(c.Route) })
	}
	callsLater := stats.Share(traces, func(t trace) bool { return len(later(t)) > 0 }) == 1
	var steps [][]record.Step
	var keys []int
	use.Distinct, use.Unique = true, true
	for _, t := range traces {
		calls := t.waitedFor(dependency)
		if callsLater {
			calls = append(calls, later(t)...)
		}
		if len(calls) == 0 {
			continue
		}
		slices.SortStableFunc(calls, func(a, b record.Call) int { return cmp.Compare(a.Arrived, b.Arrived) })
		own, _ := stats.Commonest(stats.Each(calls, func(c record.Call) int { return c.Key }))
		use.Distinct = use.Distinct && len(own) == len(calls)
		use.Unique = use.Unique && !slices.ContainsFunc(own, func(key int) bool { return slices.Contains(keys, key) })
		steps, keys = append(steps, stepsOf(calls, t.Exchange)), append(keys, own...)
	}
	if len(steps) < 2 {
		return record.Use{Seldom: len(steps) == 1}
	}
	lengths, _ := stats.Commonest(stats.Each(steps, func(s []record.Step) int { return len(s) }))
	usual := stats.Filter(steps, func(s []record.Step) bool { return len(s) == lengths[0] })
	use.Steps, use.Always, use.Steady = usual[len(usual)-1], len(steps) == len(traces), len(lengths) == 1
	generalize(use.Steps, usual)
	return use
}

func stepsOf(calls []record.Call, x record.Exchange) (steps []record.Step) {
	turn, turnEnds := -1, record.Time(0)
	for _, c := range calls {
		if c.Arrived >= turnEnds {
			turn, turnEnds = turn+1, c.Ended
		}
		turnEnds = min(turnEnds, c.Ended)
		steps = append(steps, record.Step{
			Route: c.Route, Turn: turn, After: max(0, c.Arrived-x.Sent-time.Duration(turn)*traceDelay),
			Takes: max(0, min(c.Open().Length(), firstAnswerWithin)-traceDelay), Later: c.Ended > x.Ended,
		})
	}
	return steps
}

// generalize puts * for a segment that differs between traces, such as a user's name. Calls that are only in another order stay apart.
func generalize(steps []record.Step, traces [][]record.Step) {
	for i := range steps {
		route := steps[i].Route
		for _, other := range traces {
			if !slices.ContainsFunc(other, func(s record.Step) bool { return record.Matches([]string{route}, s.Route) }) {
				route = cmp.Or(record.Generalize(route, other[i].Route), route)
			}
		}
		steps[i].Route = route
	}
}

// maxRounds bounds the time for a request that calls many routes. The last round takes all that are left.
const maxRounds = 4

// roundsOf groups the routes by their place in a request, since a call that hangs keeps the next from being made.
// A single round takes every route, unless a timer's calls would then be counted with the requests'.
func roundsOf(uses []record.Use, timers bool) [][]string {
	var rounds [][]string
	for _, use := range uses {
		round, turn := -1, -1
		for i, step := range use.Steps {
			if use.Earlier(i) > 0 {
				continue
			}
			if step.Turn != turn {
				round, turn = min(round+1, maxRounds-1), step.Turn
			}
			if round == len(rounds) {
				rounds = append(rounds, nil)
			}
			if !slices.Contains(rounds[round], step.Route) {
				rounds[round] = append(rounds[round], step.Route)
			}
		}
	}
	if len(rounds) == 0 || len(rounds) == 1 && !timers {
		return [][]string{nil}
	}
	return rounds
}
