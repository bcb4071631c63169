package evidence

import (
	"cmp"
	"net/http"
	"slices"
	"sort"
	"time"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

// A Death is a moment at which the service's process ended.
type Death struct {
	At record.Time
	// Down is how long it then answered nothing. It is record.Never if it did not come back.
	Down time.Duration
	// Refused were the connections that found no listener, and Lost the requests that ended with it.
	Refused, Lost int
}

// together is how close in time the sockets of one process are seen to close.
const together = 40 * time.Millisecond

func lost(x record.Exchange) bool {
	return x.Failure == record.Broken || x.Status == http.StatusBadGateway
}

// findDeaths looks for a port that refuses connections. Behind a proxy or a master process it never does, so
// it also looks for requests of all ages that are lost at the moment at which their calls are closed.
func (e *Evidence) findDeaths() (all []Death) {
	log := sentIn(e.Exchanges, record.Span{From: e.baselines[0].To, To: e.To})
	failed := stats.Filter(log, func(x record.Exchange) bool { return lost(x) || x.Failure == record.Refused })
	if len(failed) == 0 {
		return nil
	}
	slices.SortStableFunc(failed, func(a, b record.Exchange) int { return cmp.Compare(a.Ended, b.Ended) })
	open, inFlight := LevelOf(log), LevelOf(e.Calls)

	var until record.Time
	for i, x := range failed {
		if x.Ended < until {
			continue
		}
		n := sort.Search(len(failed)-i, func(n int) bool { return failed[i+n].Ended > x.Ended+together })
		group := failed[i : i+n]
		refused := slices.ContainsFunc(group, func(x record.Exchange) bool { return x.Failure == record.Refused })
		// Some systems refuse a connection when the queue of new ones is full. Then the earlier requests stay open.
		const crowd = 50
		if refused && open.At(x.Ended+time.Second) < max(crowd, open.At(x.Ended-time.Second)/2) || e.lostTogether(group, inFlight) {
			death := e.deathAt(x.Ended, log)
			all, until = append(all, death), death.At+max(death.Down, 2*together)
		}
	}
	return all
}

// lostTogether looks for requests and calls of all ages that end at one moment, which no timeout explains.
// A service also answers 502 itself, so with those nearly every call must go. One worker of several takes only its own.
func (e *Evidence) lostTogether(group []record.Exchange, inFlight Level) bool {
	ofAllAges := func(began []record.Time) bool {
		return len(began) >= 3 && slices.Max(began)-slices.Min(began) > 3*together/2
	}
	if !ofAllAges(stats.Each(group, func(x record.Exchange) record.Time { return x.Sent })) {
		return false
	}
	moment := record.Span{From: group[0].Ended - together/2, To: group[0].Ended + together/2}
	if inFlight.ended.upTo(moment.To)-inFlight.ended.upTo(moment.From) < 3 {
		return false
	}
	closed := stats.Filter(e.Calls, func(c record.Call) bool { return c.End == record.HungUp && moment.Has(c.Ended) })
	share := 0.8
	if stats.Count(group, func(x record.Exchange) bool { return x.Failure == record.Broken }) >= 3 {
		share = 0.1
	}
	arrived := stats.Each(closed, func(c record.Call) record.Time { return c.Arrived })
	return ofAllAges(arrived) && float64(len(closed)) >= share*float64(inFlight.At(moment.From))
}

func (e *Evidence) deathAt(at record.Time, log []record.Exchange) Death {
	d := Death{At: at, Down: record.Never}
	for _, x := range log {
		switch {
		case x.Sent > at && x.Status != 0 && !lost(x):
			d.Down = x.Sent - at
			return d
		case x.Ended >= at && x.Failure == record.Refused:
			d.Refused++
		case x.Ended >= at-together && x.Sent <= at && lost(x):
			d.Lost++
		}
	}
	return d
}

// Deaths are those after the first baseline.
func (e *Evidence) Deaths() []Death { return e.deaths() }

// Died reports whether the service died in a span.
func (e *Evidence) Died(during record.Span) bool {
	return slices.ContainsFunc(e.Deaths(), func(d Death) bool { return during.Has(d.At) })
}

// TimedOut reports whether the service gave a call up. A socket that closed with the process is no timeout.
func (e *Evidence) TimedOut(c record.Call) bool {
	const noticed = 500 * time.Millisecond
	return c.GivenUp() && !e.Died(record.Span{From: c.Ended - noticed/5, To: c.Ended + noticed})
}
