package evidence

import (
	"slices"
	"strings"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

// Pool is what the database showed while the calls were at their height.
type Pool struct {
	// Unseen says why it showed nothing, and is empty if it did.
	Unseen string
	// Sessions counts the service's, and Before is the same in the baseline.
	Sessions, Before int
	// Matches is true if there was one for each request in a call and none to spare, which is how a pool that has run out looks.
	Matches bool
	// InTransaction is true if a probe showed that the calls are made in one. Waiting were idle in one, and Blocked waited for a lock.
	InTransaction    bool
	Waiting, Blocked int
}

// Seen reports whether the figures mean anything.
func (p Pool) Seen() bool { return p.Unseen == "" }

// DatabaseUnseen says why the drill saw none of the service's sessions, or is empty if it did.
func (e *Evidence) DatabaseUnseen() string {
	const manyUses = 30 // more than a monitor's
	d := e.Database
	switch {
	case !d.Named:
		return "The file names no database, so the drill saw no sessions. If the service uses PostgreSQL, add database."
	case slices.ContainsFunc(d.Samples, func(s record.Sample) bool { return s.Sessions() > 0 }):
		return ""
	case d.Hidden != "":
		return d.Hidden
	case d.Unseen >= manyUses:
		return ""
	}
	return "The drill saw no session run a statement in the database, at any time. If these requests use none, leave database out. Otherwise it names another one than the service's."
}

func (r *Round) measurePool() (p Pool) {
	p.InTransaction = slices.ContainsFunc(r.Transactions(), func(t Transaction) bool {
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
	p.Before = stats.Quantile(stats.Each(r.Sampled(r.baselineAt(r.Slow.From).Span), record.Sample.Sessions), 0.9)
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

// SessionsFollowCalls reports whether a session was opened for each request in a call. A pool opens one only
// when all that it has are in use, and a burst after a stall is the only other way to that.
func (r *Round) SessionsFollowCalls() bool {
	p, busy := r.Pool, r.Busy()
	if !p.Seen() || r.Database.Pooled || busy < 3 || p.Sessions < busy || p.Sessions > busy+p.Before+3 || 10*(p.Sessions-p.Before) < 6*busy {
		return false
	}
	first := record.Span{From: r.Slow.From, To: r.Slow.From}
	if len(r.InSlow.ticks) > 0 {
		first.To = r.InSlow.ticks[0] + 10*tick
	}
	onTheWay := r.Sampled(first)
	return len(onTheWay) >= 2 && r.Stalled(first) == 0 && stats.Share(onTheWay, func(s record.Sample) bool {
		open := float64(r.InFlight.At(s.At)) / r.parallel
		return float64(s.Sessions()) >= open-1 && float64(s.Sessions()) <= open+float64(p.Before)+3
	}) >= 0.9
}
