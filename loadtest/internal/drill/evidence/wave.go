package evidence

import (
	"cmp"
	"slices"
	"time"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

// A Wave is a burst of one request while the database's statements were held, and their release.
// It counts statements and not sockets or sessions, of which a sound pool has more around any timeout.
type Wave struct {
	record.Phase
	Sent int
	// Size is how many connections were in use: those that carried a statement, and those that the relay held back.
	Size, HeldBack int
	// Opening had not yet logged in, and TurnedAway were refused by the server.
	Opening, TurnedAway int
	// Kept had logged in, whether or not they were in use.
	Kept int
	// Settled is true if a longer hold would show no more, and Full if requests were then left without a connection.
	Settled, Full bool

	// Still is the longest stretch after the release in which requests were open, and nothing moved.
	Still record.Span
	// Waiting is how many were open then. Stuck is true if that stretch was long, and ended only with a failure.
	// Frozen is true if it was too long to be anything else.
	Waiting       int
	Stuck, Frozen bool
}

// Asked is how many connections the service had or wanted.
func (w Wave) Asked() int { return w.Size + w.Opening + w.TurnedAway }

// followsRequests reports whether the service asked for about as many connections as it got requests.
func (w Wave) followsRequests() bool { return w.Asked() > w.Sent-max(3, w.Sent/16) }

// Waves measures the phases of one kind.
func (e *Evidence) Waves(kind record.Kind) []Wave { return stats.Each(e.PhasesOf(kind), e.WaveOf) }

// WaveOf measures a Queued or a QueuedAgain phase, as far as it has been run.
func (e *Evidence) WaveOf(p record.Phase) Wave {
	during := record.Span{From: p.From.Truncate(record.Grain), To: p.To} // the first request is sent at once
	sent := stats.Filter(sentIn(e.Exchanges, during), func(x record.Exchange) bool { return x.Request == p.Request })
	w := Wave{Phase: p, Sent: len(sent)}
	if len(sent) > 0 {
		e.measureHold(&w, sent)
		e.measureRelease(&w, sent)
	}
	return w
}

// A pool is full once no connection has come into use for flatFor. If a statement times out sooner, shortestFlat will do.
const flatFor, shortestFlat = 300 * time.Millisecond, 100 * time.Millisecond

func (e *Evidence) measureHold(w *Wave, sent []record.Exchange) {
	// After the first timeout, cancelled statements and their replacements are in each other's way.
	at, trips := w.To-time.Millisecond, e.Trips(w.Span)
	for _, t := range trips {
		if t.End == record.HungUp && t.Open().Length() >= shortestFlat {
			at = min(at, t.Ended-time.Millisecond)
		}
	}
	rose := w.From
	for _, t := range stats.Filter(trips, func(t record.Trip) bool { return t.Open().Has(at) }) {
		w.Size, rose = w.Size+1, t.Sent
	}
	for _, c := range e.Wire.Connections {
		switch isNew := c.Opened >= w.From; {
		case c.Opened > at:
		case c.Ready <= at && c.Closed > at:
			w.Kept++
		case isNew && c.Admitted > at:
			w.Size, w.HeldBack, rose = w.Size+1, w.HeldBack+1, max(rose, c.Opened)
		case isNew && c.Closed > at:
			w.Opening++
		case isNew && c.Ready == record.Never:
			w.TurnedAway++
		}
	}
	lead := e.TraceOf(w.Request).Lead
	flat := e.Lasted(record.Span{From: rose, To: at})
	arrived := at >= sent[len(sent)-1].Sent+lead
	ended := !slices.ContainsFunc(sent, func(x record.Exchange) bool { return x.Ended > at })
	steady := w.Size > 0 && w.Opening == 0 && arrived
	cutShort, enough := at < w.To-time.Millisecond || ended, max(flatFor, min(2*lead, time.Second))
	w.Settled = cutShort || steady && flat >= enough+tick // a tick more, so that the rounding of a saved record changes nothing
	w.Full = steady && (flat >= enough-tick || cutShort && flat >= shortestFlat) && !w.followsRequests()
}

func (e *Evidence) measureRelease(w *Wave, sent []record.Exchange) {
	// The pool counts as busy for as long as half of its holders are unanswered.
	ends := slices.Sorted(slices.Values(stats.Each(sent, func(x record.Exchange) record.Time { return x.Ended })))
	busy := record.Span{From: w.Recovery.From, To: min(w.Recovery.To, ends[len(ends)-min(len(ends), max(1, w.Size/2))])}
	if busy.Length() <= 0 {
		return
	}
	trips := e.Trips(record.Span{From: w.From, To: busy.To})
	w.Still = e.longestStill(busy, trips)
	// A timer may have a connection of its own.
	if busiest, _ := stats.Commonest(stats.Each(trips, func(t record.Trip) int { return t.Connection })); w.Size >= 4 && len(busiest) > 0 {
		w.Still = e.longestStill(busy, stats.Filter(trips, func(t record.Trip) bool { return t.Connection != busiest[0] }))
	}
	w.Waiting = LevelOf(sent).At(w.Still.From + w.Still.Length()/2)

	alone, still := e.Requests[w.Request].Alone, e.Lasted(w.Still)
	around := record.Span{From: w.Still.To - shortestFlat, To: w.Still.To + flatFor}
	failed := slices.ContainsFunc(sent, func(x record.Exchange) bool { return around.Has(x.Ended) && !x.Succeeded() })
	w.Frozen = still >= 5*time.Second+min(time.Duration(w.Sent)*alone, 20*time.Second)
	w.Stuck = w.Frozen || failed && still >= max(150*time.Millisecond, 2*alone)
}

// longestStill is the longest part of a span with no statement under way, no call in flight, and no connection being opened.
func (e *Evidence) longestStill(during record.Span, trips []record.Trip) (longest record.Span) {
	moving := stats.Each(trips, record.Trip.Open)
	moving = append(moving, stats.Each(e.Calls, record.Call.Open)...)
	for _, c := range e.Wire.Connections {
		moving = append(moving, record.Span{From: c.Opened, To: min(c.Ready, c.Closed)})
	}
	moving = stats.Filter(moving, func(s record.Span) bool { return s.To >= during.From && s.From < during.To })
	slices.SortFunc(moving, func(a, b record.Span) int { return cmp.Compare(a.From, b.From) })
	from := during.From
	for _, s := range append(moving, record.Span{From: during.To}) {
		if from < s.From && s.From-from > longest.Length() {
			longest = record.Span{From: from, To: s.From}
		}
		from = max(from, s.To)
	}
	return longest
}

// Sightings is how many times a pool must stand still briefly, since a busy machine can do that once.
const Sightings = 3

// Stuck returns the waves of a request in which its pool stood still, and whether they are enough to be sure.
func (e *Evidence) Stuck(request int) (stuck []Wave, sure bool) {
	stuck = stats.Filter(e.Waves(record.Queued), func(w Wave) bool { return w.Request == request && w.Stuck })
	return stuck, len(stuck) >= Sightings || slices.ContainsFunc(stuck, func(w Wave) bool { return w.Frozen })
}

// Deadlocked returns the request that deadlocks the pool, if one was seen to.
func (e *Evidence) Deadlocked() (request int, found bool) {
	if !e.Relayed {
		return 0, false
	}
	for _, i := range e.Users() {
		if _, sure := e.Stuck(i); sure && e.TraceOf(i).TwoAtOnce {
			return i, true
		}
	}
	return 0, false
}
