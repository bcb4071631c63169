package drill

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// pool is what the database showed while the calls were at their height.
type pool struct {
	// unseen says why it showed nothing, and is empty if it did.
	unseen string
	// sessions counts all of them. matches is true if there was one for each request in a call and none
	// to spare, which is how a pool that has run out looks.
	sessions int
	matches  bool
	// inTransaction are those that sat idle in a transaction, and usually the same in the baseline.
	inTransaction, usually int
	// blocked are those that waited for a lock.
	blocked int
	queries []string
}

func (r *record) measurePool(h height) (p pool) {
	ticks := moments(slices.Concat(h.slow, h.hung))
	samples := filter(r.samples, func(s sessionSample) bool { return ticks.cover(s.at) })
	switch {
	case r.drill.Database == "":
		return pool{unseen: "The file names no database, so the drill saw no sessions. If the service uses PostgreSQL, add database."}
	case len(samples) < 3 && r.samplesErr != nil:
		return pool{unseen: "The drill " + r.samplesErr.Error() + "."}
	case len(samples) < 3:
		return pool{unseen: "The database was read too few times while calls were in flight."}
	}
	typical := func(samples []sessionSample, counts func(session) bool) int {
		return quantile(each(samples, func(s sessionSample) int { return len(filter(s.sessions, counts)) }), 0.5)
	}
	// Any transaction is idle for an instant between its statements.
	waits := func(s session) bool {
		return s.state == sessionIdleInTransaction && s.inState >= min(100*time.Millisecond, r.delay/5)
	}
	p.sessions = typical(samples, func(session) bool { return true })
	p.inTransaction, p.usually = typical(samples, waits), typical(sampledIn(r.samples, r.baseline), waits)
	p.blocked = typical(samples, func(s session) bool { return s.waitsForLock })

	// Other programs may share the database, so each user and application is also counted alone.
	middle := samples[len(samples)/2]
	fits := func(n int) bool { return n == h.requests() || n == h.requests()+1 }
	p.matches = fits(p.sessions) || slices.ContainsFunc(middle.sessions, func(one session) bool {
		return fits(typical(samples, func(s session) bool { return s.user == one.user && s.application == one.application }))
	})

	seen := map[string]int{}
	for _, sample := range samples {
		for _, s := range filter(sample.sessions, func(s session) bool { return waits(s) && s.query != "" && r.whole.has(sample.at.Add(-s.inState)) }) {
			seen[s.query]++
		}
	}
	p.queries = slices.SortedFunc(maps.Keys(seen), func(a, b string) int { return cmp.Or(seen[b]-seen[a], cmp.Compare(a, b)) })
	p.queries = p.queries[:min(3, len(p.queries))]

	if blind := middle.blindSpot(); blind != "" && !p.holdsTransactions(h) {
		p.unseen = blind + "."
	} else if p.sessions == 0 {
		p.unseen = "The database had no session but the drill's own. Check that database names the one that the service uses."
	}
	return p
}

func (p pool) seen() bool { return p.unseen == "" }

// holdsTransactions takes one session as enough only behind a row lock: there were few calls, or others waited for a lock.
func (p pool) holdsTransactions(h height) bool {
	rise := p.inTransaction - p.usually
	return rise >= 2 || rise == 1 && (h.requests() <= 2 || p.blocked >= 2)
}

// outnumbered reports whether too many requests were in a call for each to have a connection.
func (p pool) outnumbered(h height) bool { return p.seen() && h.requests() > p.sessions+1 }
