package evidence

import (
	"slices"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

// PoolSize is what the waves showed of the service's pool.
type PoolSize struct {
	// Largest is the wave that asked for most. Its request is the one with which the pool is measured.
	Largest Wave
	// Bounded is true if every request's connections levelled off, and Steady if two waves found the same size.
	// They may differ if a pool grows slowly, or if several processes have one each.
	Bounded, Steady bool
	// Unbounded is true if the connections followed the requests past limit_within.
	Unbounded bool
}

// LargestWave is the most requests that a wave needs, to pass limit_within and the usual sizes of a pool.
func (e *Evidence) LargestWave() int { return max(80, e.LimitWithin*8/5) }

// PoolSize is known to the database's trial.
func (e *Evidence) PoolSize() (p PoolSize) {
	waves := e.Waves(record.Queued)
	for _, w := range waves {
		// Of two that are as large, one that calls nothing is behind no other limit.
		plainer := w.Asked() == p.Largest.Asked() && (w.Full && !p.Largest.Full || w.Full && !e.callsAnother(w.Request) && e.callsAnother(p.Largest.Request))
		if w.Asked() > p.Largest.Asked() || plainer {
			p.Largest = w
		}
	}
	p.Unbounded = p.Largest.Asked() > e.LimitWithin && p.Largest.Sent >= e.LargestWave() && p.Largest.followsRequests()
	full := stats.Filter(waves, func(w Wave) bool { return w.Full })
	p.Bounded = p.Largest.Full && !slices.ContainsFunc(e.UserHandlers(), func(request int) bool {
		return !slices.ContainsFunc(full, func(w Wave) bool { return w.Request == request })
	})
	p.Steady = p.Bounded && stats.Count(full, func(w Wave) bool { return w.Size == p.Largest.Size }) >= 2
	return p
}

// UserHandlers has one of the Users for each method and path, the quickest first.
func (e *Evidence) UserHandlers() []int {
	first := stats.Each(e.handlers(e.Users()), func(group []int) int { return group[0] })
	slices.SortStableFunc(first, func(a, b int) int { return int(e.Requests[a].Alone - e.Requests[b].Alone) })
	return first
}

// A Shrink compares the pool after one trial's errors with the pool before them.
type Shrink struct {
	// Request is the one that fills the pool. Before is 0 if its size was never steady.
	Request, Before int
	After           []Wave
}

// Shrink is for any trial of a drill that relays the database.
func (e *Evidence) Shrink() Shrink { return e.shrink() }

func (e *Evidence) findShrink() (s Shrink) {
	if !e.Trials[0].Relayed || len(e.Trials[0].Phases) == 0 {
		return s
	}
	pool := Of(e.Record, e.Trials[0]).PoolSize()
	if !pool.Steady {
		return s
	}
	s.Request, s.Before = pool.Largest.Request, pool.Largest.Size
	for _, t := range e.Trials {
		s.After = (&Evidence{Record: e.Record, Trial: t}).Waves(record.QueuedAgain)
		if t == e.Trial {
			break
		} else if len(s.After) > 0 && !s.Whole() {
			s.Before = s.After[len(s.After)-1].Size // one leak is blamed only once
		}
	}
	return s
}

// Whole reports whether the pool was as large as before.
func (s Shrink) Whole() bool {
	return slices.ContainsFunc(s.After, func(w Wave) bool { return w.Size >= s.Before })
}

// Leaked reports whether the pool stayed at one clearly smaller size. One that shrank while it was idle grows again.
func (s Shrink) Leaked() bool {
	if len(s.After) < Sightings || s.Whole() {
		return false
	}
	last := s.After[len(s.After)-Sightings:]
	return last[0].Size <= s.Before-max(1, min(3, s.Before/2)) && !slices.ContainsFunc(last, func(w Wave) bool { return !w.Full || w.Size != last[0].Size })
}

// Allowed is how many connections PostgreSQL gives the service's user, in production if the file says. It is 0 if that is not known.
func (e *Evidence) Allowed() int {
	switch d := e.Database; {
	case d.GivenMax > 0:
		return max(1, d.GivenMax-d.Reserved)
	case d.OwnLimit > 0:
		return min(d.OwnLimit, d.MaxConnections-d.Reserved)
	default:
		return d.MaxConnections - d.Reserved
	}
}

// ServerFull reports whether the server had no connection to spare in a span.
func (e *Evidence) ServerFull(during record.Span) bool {
	return !e.Database.Pooled && (slices.ContainsFunc(e.Database.Full, during.Has) || slices.ContainsFunc(e.Wire.Connections, func(c record.Connection) bool {
		return during.Has(c.Opened) && !e.Relayed && c.Admitted == record.Never && c.Open().Length() > flatFor
	}))
}
