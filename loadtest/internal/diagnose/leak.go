package diagnose

import (
	"fmt"
	"math"

	"headroom/loadtest/internal/result"
	"headroom/services/platform/gate"
)

// outlived reports whether a connection of the pool has been held for much longer than any request has
// been running. The request that took it has then ended. A slow request is as old as its connection.
func (s stack) outlived(pool result.ObservedGate) (evidence string, ok bool) {
	const margin = 2000 // ms
	requests := s.where(func(g result.ObservedGate) bool {
		return g.Service == pool.Service && (kind(g) == gate.Workers || kind(g) == gate.Executor)
	})
	oldest := 0.0
	for _, g := range requests {
		oldest = max(oldest, g.OldestMS)
	}
	if len(requests) == 0 || pool.OldestMS < oldest+margin {
		return "", false
	}
	return fmt.Sprintf("One connection has been held for %.1f s, but the oldest request has run for only %.1f s", pool.OldestMS/1000, oldest/1000), true
}

// unused counts the lent connections that neither the holds which ended, by Little's law, nor running
// statements account for. It needs PostgreSQL's count, since a background job's query also outlives every request.
func (s stack) unused(pool result.ObservedGate) float64 {
	if s.Postgres.Refused != "" {
		return 0
	}
	return pool.InUse - max(pool.Released*pool.HoldMS/1000, s.Postgres.Active)
}

const seeLeakReport = "The leak report names the line: see order's log, or /debug/leaks on its admin port"

// leaked explains a full pool of which most connections are lent to nobody.
func (s stack) leaked(pool result.ObservedGate) (why []string, ok bool) {
	age, ok := s.outlived(pool)
	if !ok || s.unused(pool) < most*pool.Limit {
		return nil, false
	}
	return []string{age, fmt.Sprintf("PostgreSQL sees %.0f of these connections running a statement", s.Postgres.Active), seeLeakReport}, true
}

// leaking is a warning for a pool that is not full yet.
func (s stack) leaking() string {
	for _, pool := range s.where(func(g result.ObservedGate) bool { return g.Service == "order" && kind(g) == gate.Pool }) {
		if age, ok := s.outlived(pool); ok && math.Round(s.unused(pool)) >= 1 {
			return " The pool may be leaking. " + age + ". " + seeLeakReport + "."
		}
	}
	return ""
}
