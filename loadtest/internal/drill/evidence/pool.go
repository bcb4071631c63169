package evidence

import (
	"slices"
	"strings"
	"time"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

// Pool is what the database showed while the calls were at their height.
type Pool struct {
	// Unseen says why it showed nothing, and is empty if it did.
	Unseen string
	// Sessions counts the service's.
	Sessions int
	// Matches is true if there was one for each request in a call and none to spare, which is how a pool that has run out looks.
	Matches bool
	// InTransaction is true if a probe showed that the calls are made in one. Waiting were idle in one, and Blocked waited for a lock.
	InTransaction    bool
	Waiting, Blocked int
}

// Seen reports whether the figures mean anything.
func (p Pool) Seen() bool { return p.Unseen == "" }

// SessionsComeAndGo reports whether the service opens a session for a request, as Django does, and keeps no pool.
func (e *Evidence) SessionsComeAndGo() bool {
	const moreThanAMonitor = 30
	return e.Database.Unseen >= max(moreThanAMonitor, len(e.Exchanges)/20)
}

// DatabaseUnseen says why the drill saw none of the service's sessions, or is empty if it did.
func (e *Evidence) DatabaseUnseen() string {
	d := e.Database
	switch {
	case !d.Named:
		return "The file names no database, so the drill saw no sessions. If the service uses PostgreSQL, add database."
	case slices.ContainsFunc(d.Samples, func(s record.Sample) bool { return s.Sessions() > 0 }):
		return ""
	case d.Hidden != "":
		return d.Hidden
	case e.SessionsComeAndGo():
		return ""
	}
	return "The drill saw no session run a statement in the database, at any time. If these requests use none, leave database out. Otherwise it names another one than the service's."
}

func (r *Round) measurePool() (p Pool) {
	open := r.Transactions()
	if r.Slow.Kind == record.Streaming {
		open = append(open, r.BodyTransactions()...)
	}
	p.InTransaction = slices.ContainsFunc(open, func(t Transaction) bool {
		return record.Matches(r.Routes, r.StepOf(t.Target).Route)
	})
	samples := stats.Filter(r.Sampled(r.During()), func(s record.Sample) bool { return r.ticks.cover(s.At) })
	if p.Unseen = r.DatabaseUnseen(); p.Unseen != "" {
		return p
	} else if len(samples) < 3 {
		p.Unseen = strings.TrimSpace("The database was read too few times while calls were in flight. " + r.Database.Trouble)
		return p
	}
	p.Sessions = stats.Median(stats.Each(samples, record.Sample.Sessions))
	p.Waiting = stats.Median(stats.Each(samples, func(s record.Sample) int { return s.Waiting }))
	p.Blocked = stats.Median(stats.Each(samples, func(s record.Sample) int { return s.Blocked }))

	// Other programs may share the database, so each is also counted alone.
	fits := func(n int) bool { return n == r.Busy() || n == r.Busy()+1 }
	p.Matches = !r.Database.Pooled && (fits(p.Sessions) || slices.ContainsFunc(samples[len(samples)/2].Programs, fits))
	return p
}

// Outnumbered reports whether too many requests were in a call for each to have a connection.
func (r *Round) Outnumbered() bool {
	return r.Pool.Seen() && !r.Database.Pooled && r.Busy() > r.Pool.Sessions+1
}

// SessionsFollowCalls reports whether a session was opened for each request in a call, as the calls first rose, and
// how many there were before that. A pool opens one only when all that it has are in use, and a burst of requests
// is the only other way to that.
func (r *Round) SessionsFollowCalls() (before int, follow bool) {
	first := slices.IndexFunc(r.Phases, func(p record.Phase) bool { return p.Kind == r.Slow.Kind && p.Round == r.Slow.Round })
	if !r.Pool.Seen() || r.Database.Pooled || first < 0 || r.Busy() < 3 || r.Pool.Sessions < r.Busy() {
		return 0, false
	}
	p := r.Phases[first]
	h := r.HeightIn(p)
	if len(h.ticks) == 0 {
		return 0, false
	}
	calling := func(t record.Time) int { return int(float64(r.InFlight.At(t)) / r.parallel) }
	rise := record.Span{From: p.From, To: min(h.ticks[0]+10*tick, p.From+p.Delay)}
	before = stats.Median(stats.Each(r.Sampled(record.Span{From: p.From - time.Second, To: p.From}), record.Sample.Sessions))
	samples := r.Sampled(rise)
	if len(samples) < 2 {
		return before, false
	}
	last := samples[len(samples)-1]
	opened := last.Sessions() - before
	// Any request that uses the database may have opened them, from the time when they were counted.
	users := LevelOf(r.Sent(r.Span, r.requests(func(i int) bool { return r.Requests[i].UsesDatabase || slices.Contains(r.Callers, i) })...))
	usual := users.Usual(r.baselineAt(p.From).Span)
	burst := slices.ContainsFunc(ticks(record.Span{From: p.From - time.Second/2, To: h.ticks[0]}), func(t record.Time) bool { return 2*(users.At(t)-calling(t)-usual) > opened })
	return before, !burst && opened >= 3 && 2*opened >= calling(last.At) && stats.Share(samples, func(s record.Sample) bool {
		return s.Sessions() >= calling(s.At-s.Took)-1 && s.Sessions() <= calling(s.At)+before+2
	}) >= 0.9
}
