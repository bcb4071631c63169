package drill

import (
	"fmt"
	"slices"
	"strconv"
	"time"
)

// witness is a stream that does not call the dependency, and how it fared while the calls were at their height.
type witness struct {
	// name is in quotes, for a sentence.
	name           string
	stream         int
	sent, suffered int
	// failed is how many of those that suffered got a wrong answer.
	failed         int
	typical, usual time.Duration
	usesDatabase   bool
	// callsAnother is true if it calls one of the other dependencies.
	callsAnother bool
}

// stalledShare is much more than a bad moment of the machine can make suffer.
const stalledShare = 0.4

func (w *witness) stalled() bool {
	return w != nil && w.suffered >= 2 && float64(w.suffered)/float64(w.sent) >= stalledShare
}

func (w *witness) well() bool { return w != nil && !w.stalled() }

// weight ranks witnesses by how much they say about a pool.
func (w *witness) weight() int {
	switch {
	case w.stalled() && !w.callsAnother:
		return 3
	case w.stalled():
		return 2
	case w.usesDatabase:
		return 1
	}
	return 0
}

func (w *witness) String() string {
	switch {
	case w.well():
		return fmt.Sprintf("%s answered in %s", w.name, spoken(w.typical))
	case 2*w.failed > w.suffered:
		return fmt.Sprintf("%d of %d %s requests failed", w.failed, w.sent, w.name)
	}
	return fmt.Sprintf("%d of %d %s requests stalled or failed (median %s, against %s in the baseline)",
		w.suffered, w.sent, w.name, spoken(w.typical), spoken(w.usual))
}

// witnesses returns the unrelated request that says most about a pool, and the health route. Either may be nil.
func (r *record) witnesses(h height) (other, health *witness) {
	if len(r.callers()) == 0 {
		return nil, nil // any of them may call it through a cache
	}
	for i := range r.streams {
		w := r.witness(i, h)
		switch {
		case w == nil:
		case i == len(r.drill.Requests):
			health = w
		case r.failsWithDependency(i):
		case other == nil || w.weight() > other.weight():
			other = w
		}
	}
	return other, health
}

func (r *record) witness(stream int, h height) *witness {
	// A queue takes time to build, so the later half of the height counts. The hang is the harder test,
	// unless a breaker cut it short.
	ticks := h.hung
	if length := time.Duration(len(h.hung)) * tick; length < 3*time.Second && len(h.slow) > len(h.hung) {
		ticks = h.slow
	}
	sent := sentAt(r.of(stream), ticks[len(ticks)/2:])
	if len(sent) < 4 {
		sent = sentAt(r.of(stream), slices.Concat(h.slow, h.hung))
	}
	if len(sent) < 2 || r.uses[stream].calls[r.dependency] {
		return nil
	}
	// A pool that is only just too small frees a connection now and then, and most requests get one. It shows
	// in those that were sent while no call was about to end.
	ended := inOrder(each(r.calls, func(c call) time.Time { return c.ended }))
	lulls := filter(slices.Concat(h.slow, h.hung), func(t time.Time) bool {
		return ended.upTo(t.Add(tick+r.normal[stream].lateAfter())) == ended.upTo(t)
	})
	if inLulls := sentAt(r.of(stream), lulls); len(inLulls) >= 4 && share(inLulls, r.suffered) >= 0.7 && share(sent, r.suffered) < stalledShare {
		sent = inLulls
	}
	return &witness{
		name: strconv.Quote(r.streams[stream].Name), stream: stream, usesDatabase: r.uses[stream].database, callsAnother: slices.Contains(r.uses[stream].calls, true),
		sent: len(sent), suffered: len(filter(sent, r.suffered)),
		failed:  len(filter(sent, func(e exchange) bool { return !e.ended.IsZero() && !r.right(e) })),
		typical: quantile(each(sent, r.waited), 0.5), usual: r.normal[stream].typical,
	}
}

// failsWithDependency catches a stream that seemed unrelated only because a cache stood between.
func (r *record) failsWithDependency(stream int) bool {
	return slices.ContainsFunc(r.failures, func(f failure) bool {
		return share(endedIn(r.of(stream), f.span), func(e exchange) bool { return !r.right(e) && !r.late(e) }) > 0.5
	})
}

// answeredPast reports whether health was still answered well after the other stream had begun to stall.
// They then wait for different things.
func (r *record) answeredPast(health, other *witness, h height) bool {
	for _, ticks := range [][]time.Time{h.slow, h.hung} {
		passed, otherStalled := 0, false
		for _, e := range sentAt(r.of(health.stream, other.stream), ticks) {
			if e.request == other.stream {
				otherStalled = r.suffered(e)
				continue
			}
			if r.suffered(e) {
				break
			}
			if otherStalled && r.waited(e) < r.normal[e.request].lateAfter()/3 {
				passed++
			}
		}
		if passed >= 3 {
			return true
		}
	}
	return false
}

func sentAt(log []exchange, ticks moments) []exchange {
	return filter(log, func(e exchange) bool { return ticks.cover(e.sent) })
}

// cover reports whether a time falls in one of the ticks.
func (m moments) cover(t time.Time) bool {
	i := m.upTo(t)
	return i > 0 && t.Sub(m[i-1]) < tick
}
