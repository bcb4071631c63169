package evidence

import (
	"slices"
	"time"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

// FillFor is how long the first requests of a Frozen phase get to take every connection.
const FillFor = 400 * time.Millisecond

// A Freeze is what became of the requests while the database hung.
type Freeze struct {
	record.Phase
	// Overdue waited for longer than timeout_within. Behind are those of them that came when the pool was already full.
	Overdue, Behind []record.Exchange
	// GaveUp came when it was full, and ended in time. Pending is how many may yet be either.
	GaveUp  []record.Exchange
	Pending int
	// Connections is how many statements the pool can have under way.
	Connections int
}

// Freeze measures the Frozen phase. It counts as pending only the requests that were sent up to a time.
func (e *Evidence) Freeze(p record.Phase, until record.Time) Freeze {
	pool := e.PoolSize()
	f := Freeze{Phase: p, Connections: max(pool.Largest.Size, pool.Largest.Kept)}
	if !pool.Steady { // then it may be larger than was seen
		f.Connections = max(f.Connections, LevelOf(e.Wire.Connections).At(p.To-tick))
	}
	full := p.From + FillFor + e.TraceOf(pool.Largest.Request).Lead
	for _, x := range e.Sent(p.Span, e.Users()...) {
		waited := e.Lasted(record.Span{From: x.Sent, To: min(x.Ended, p.To)})
		switch {
		case waited > e.TimeoutWithin+TimeoutSlack+e.Requests[x.Request].Alone:
			if f.Overdue = append(f.Overdue, x); x.Sent >= full {
				f.Behind = append(f.Behind, x)
			}
		case x.Ended < p.To && x.Sent >= full:
			f.GaveUp = append(f.GaveUp, x)
		case x.Ended >= p.To && x.Sent <= until:
			f.Pending++
		}
	}
	return f
}

// Unbounded reports whether more requests waited than there can be statements under way.
func (f Freeze) Unbounded() bool { return len(f.Overdue) > f.Connections }

// Growing reports whether some request's later waits were much longer than its first, as behind a queue for workers.
func (f Freeze) Growing() bool {
	requests, _ := stats.Commonest(stats.Each(f.GaveUp, func(x record.Exchange) int { return x.Request }))
	return slices.ContainsFunc(requests, func(request int) bool {
		waits := Latencies(stats.Filter(f.GaveUp, func(x record.Exchange) bool { return x.Request == request }))
		const few = 3
		return len(waits) >= 2*few && stats.Median(waits[len(waits)-few:]) > stats.Median(waits[:few])*3/2+time.Second/2
	})
}

// Wait is how long a request waited for a connection before it failed, or 0. Later ones may have waited for a worker too.
func (f Freeze) Wait(request int) time.Duration {
	own := stats.Filter(f.GaveUp, func(x record.Exchange) bool { return x.Request == request && !x.Succeeded() })
	return stats.Median(Latencies(own[:min(len(own), 5)]))
}

// An Ailment is how the health route fared at the end of a phase.
type Ailment struct {
	record.Phase
	Sent []record.Exchange
	// Stalled waited, and Failed got a wrong answer soon.
	Stalled, Failed int
}

// HealthIn needs the file to name a health route.
func (e *Evidence) HealthIn(p record.Phase) Ailment {
	const lately, stall = 2 * time.Second, 500 * time.Millisecond
	late := max(stall, e.Usual(e.Health(), p.From).LateAfter())
	a := Ailment{Phase: p, Sent: e.Sent(record.Span{From: p.From, To: p.To - late - tick}.Last(lately), e.Health())}
	for _, x := range a.Sent {
		if e.Lasted(record.Span{From: x.Sent, To: min(x.Ended, p.To)}) > late {
			a.Stalled++
		} else if x.Ended < p.To && e.Wrong(x) {
			a.Failed++
		}
	}
	return a
}

// Seen reports whether enough were sent to say anything.
func (a Ailment) Seen() bool { return len(a.Sent) >= 4 }

// Ill reports whether most of them suffered, which a bad moment of the machine does not explain.
func (a Ailment) Ill() bool { return a.Seen() && 10*(a.Stalled+a.Failed) >= 7*len(a.Sent) }

// HealthAlone returns the first phase with no other load in which the health route was ill, and the service did not die.
func (e *Evidence) HealthAlone() (Ailment, bool) {
	all := stats.Each(e.PhasesOf(record.FrozenAlone, record.Cut), e.HealthIn)
	if i := slices.IndexFunc(all, func(a Ailment) bool { return a.Ill() && !e.Died(a.Whole()) }); i >= 0 {
		return all[i], true
	}
	return Ailment{}, false
}

// BrokenStatements counts those that failed a request. A pool hides the others, which were its own pings.
func (e *Evidence) BrokenStatements() (n int) {
	for _, p := range e.PhasesOf(record.Breaking) {
		cut := stats.Count(e.Trips(p.Span), func(t record.Trip) bool { return t.End == record.Failed })
		n += min(cut, stats.Count(e.Sent(p.Span, e.Users()...), e.Wrong))
	}
	return n
}
