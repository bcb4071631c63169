package evidence

import (
	"cmp"
	"math"
	"slices"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

// Bound is what stopped the calls in flight from rising.
type Bound int

// The bounds.
const (
	// Unbounded calls rose as far as the load pushed them.
	Unbounded Bound = iota
	// OwnLimit is a limit on this dependency alone: the rest of the service stayed well.
	OwnLimit
	ByPool
	ByWorkers
	// ByShared is something that other requests need too, and Unclear may also be a limit of its own.
	ByShared
	Unclear
)

// A Round is the slow and the hung phase of some routes, with the measurements that several causes share.
type Round struct {
	*Evidence
	Routes     []string
	Slow, Hung record.Phase
	// Callers are the requests that call the routes. Later is true if one of them does not wait for its call.
	Callers []int
	Later   bool
	// parallel is how many calls one request has in flight at once.
	parallel float64
	// atWork is how many of the callers' requests are open in the baseline.
	atWork int
	// InFlight counts the calls, and Open the callers' requests.
	InFlight, Open Level

	// Height is the higher of the two phases'.
	Height
	InSlow, InHung Height
	Pool           Pool
	// Other is the request that says most about a pool, and Health the health route. Either may be nil.
	Other, Health *Witness
	Bound         Bound
}

// Round measures one of the trial's rounds, as far as it has been run.
func (e *Evidence) Round(index int) *Round {
	var slow, hung record.Phase
	for _, p := range e.Phases {
		if p.Round == index && p.Kind == record.Slow {
			slow = p
		} else if p.Round == index && p.Kind == record.Hung {
			hung = p
		}
	}
	return e.measure(index, slow, hung)
}

func (e *Evidence) measure(index int, slow, hung record.Phase) *Round {
	r := &Round{Evidence: e, Routes: e.Rounds[index], Slow: slow, Hung: hung}
	r.Callers = e.Callers(r.Routes...)
	for _, i := range r.Callers {
		parallel, _ := r.fanOut(i)
		r.parallel += parallel * e.Rates[i] / e.Rate(r.Callers)
		r.Later = r.Later || slices.ContainsFunc(e.Uses[i].To(r.Routes...), func(s record.Step) bool { return s.Later })
	}
	r.parallel = max(1, r.parallel)
	r.InFlight, r.Open = LevelOf(e.Arrived(e.Span, r.Routes...)), LevelOf(e.Sent(e.Span, r.Callers...))
	r.atWork = r.Open.Usual(e.baselineAt(r.Slow.From).Span)
	r.InSlow, r.InHung = r.HeightIn(r.Slow), r.HeightIn(r.Hung)
	r.Height = higher(r.InSlow, r.InHung)
	if slow.Kind == record.Streaming && len(r.ticks) > 0 {
		// A call can end while its request still waits for a connection, so the calls need not stay at their height.
		r.ticks = ticks(record.Span{From: r.ticks[0], To: slow.To})
	}
	r.Pool = r.measurePool()
	r.Other, r.Health = r.witnesses()
	r.Bound = r.findBound()
	return r
}

// higher joins two heights if they are the same one.
func higher(slow, hung Height) Height {
	high, low := hung, slow
	if slow.Peak > hung.Peak {
		high, low = slow, hung
	}
	if low.Peak >= high.Peak-max(1, high.Peak/10) {
		if low.Capped && !high.Capped || low.Capped && low.Plateau > high.Plateau {
			high.Plateau = low.Plateau
		}
		high.Capped = (high.Capped || low.Capped) && !hung.Abandoned
		high.Demand, high.ticks = max(high.Demand, low.Demand), slices.Sorted(slices.Values(slices.Concat(slow.ticks, hung.ticks)))
	}
	return high
}

// Busy is how many requests were in a call at the height.
func (r *Round) Busy() int { return int(math.Round(float64(r.Plateau) / r.parallel)) }

// During is the time from the round's first phase to the end of its last recovery.
func (r *Round) During() record.Span {
	return record.Span{From: min(r.Slow.From, cmp.Or(r.Hung.From, record.Never)), To: max(r.Slow.Whole().To, r.Hung.Whole().To)}
}

// Pushed reports whether the calls went high enough for a quiet service to mean something.
func (r *Round) Pushed() bool { return r.Capped || r.Peak > r.LimitWithin }

// CallRate is how many calls each second of the dependency's latency puts in flight.
func (r *Round) CallRate() float64 { return r.Rate(r.Callers) * r.parallel }

func (r *Round) findBound() Bound {
	p := r.Pool
	// A row lock lets few calls through, and the rest of the pool waits for it.
	poolFull := p.Seen() && (p.Matches || p.InTransaction && p.Blocked > 0)
	switch {
	case !r.Capped:
		return Unbounded
	case p.Seen() && !r.Outnumbered() && r.ServerFull(r.During()):
		return ByPool // whether or not another request still gets a connection now and then
	case r.HealthHangs():
		if poolFull && r.Requests[r.Health.Request].UsesDatabase && !r.Outnumbered() {
			return ByPool
		}
		return ByWorkers
	case r.Other.Stalled():
		switch {
		case poolFull || p.InTransaction:
			return ByPool
		case r.Other.CallsAnother || !p.Seen() || r.Database.Pooled:
			return ByShared
		case r.Outnumbered():
			return ByWorkers
		case r.Health != nil && r.Requests[r.Other.Request].UsesDatabase:
			return ByPool
		}
		return ByShared
	case poolFull && p.InTransaction && p.Blocked > 0, poolFull && r.PoolWitness() == nil, r.Other == nil && r.Health == nil, r.Sluggish():
		return Unclear
	}
	return OwnLimit
}

// HealthHangs reports whether the health route stalled as soon as the calls levelled off. It leaves out one that
// only reports the dependency as down, at once.
func (r *Round) HealthHangs() bool {
	h := r.Health
	return h.Stalled() && (h.Typical > r.Usual(h.Request, r.Slow.From).LateAfter() || r.Other.Stalled() || r.Other == nil && !r.failsWithDependency(h.Request))
}

// Sluggish reports whether the request that shows if the service is alive was so slow in the baseline that a stall would not show.
func (r *Round) Sluggish() bool {
	w := cmp.Or(r.Health, r.Other)
	return w.Well() && w.strained
}

// PoolWitness is a request that stayed well though it needs a connection.
func (r *Round) PoolWitness() *Witness {
	for _, w := range []*Witness{r.Other, r.Health} {
		if w != nil && !w.Stalled() && !w.strained && r.Requests[w.Request].UsesDatabase {
			return w
		}
	}
	return nil
}

// Handlers groups the callers by their method and path, since those that share them run the same code.
func (r *Round) Handlers() [][]int { return r.handlers(r.Callers) }

func (e *Evidence) sameHandler(request, other int) bool {
	a, b := e.Requests[request], e.Requests[other]
	return a.Method == b.Method && a.Path == b.Path && a.Port == b.Port
}

func (e *Evidence) handlers(requests []int) (groups [][]int) {
	for _, i := range requests {
		same := slices.IndexFunc(groups, func(group []int) bool { return e.sameHandler(i, group[0]) })
		if same < 0 {
			groups = append(groups, []int{i})
		} else {
			groups[same] = append(groups[same], i)
		}
	}
	return groups
}

// OpenAtHeight is how many of some requests were unanswered while the calls were at their height.
func (r *Round) OpenAtHeight(requests []int) int {
	return stats.Median(stats.Each(r.ticks, LevelOf(r.Sent(r.Span, requests...)).At)) - int(float64(r.atWork)*r.Rate(requests)/r.Rate(r.Callers))
}
