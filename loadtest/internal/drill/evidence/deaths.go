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

// fewestLost requests at one moment are more than chance.
const fewestLost = 3

// Lost reports whether a request ended as it does when its process dies, with or without a proxy before that.
func Lost(x record.Exchange) bool {
	return x.Failure == record.Broken || x.Status == http.StatusBadGateway
}

// findDeaths looks for a port that refuses connections. Behind a proxy or a master process it never does, so
// it also looks for requests of all ages that are lost at the moment at which their calls are closed.
func (e *Evidence) findDeaths() (all []Death) {
	log := sentIn(e.Exchanges, record.Span{From: e.baselines[0].To, To: e.To})
	failed := stats.Filter(log, func(x record.Exchange) bool { return Lost(x) || x.Failure == record.Refused })
	if len(failed) == 0 {
		return nil
	}
	slices.SortStableFunc(failed, func(a, b record.Exchange) int { return cmp.Compare(a.Ended, b.Ended) })
	open := LevelOf(log)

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
		if refused && open.At(x.Ended+time.Second) < max(crowd, open.At(x.Ended-time.Second)/2) || e.lostTogether(group) {
			death := e.deathAt(x.Ended, log)
			all, until = append(all, death), death.At+max(death.Down, 2*together)
		}
	}
	return all
}

// lostTogether looks for requests of all ages that end at one moment with their calls, which no timeout explains.
// One worker of several takes only its own.
func (e *Evidence) lostTogether(group []record.Exchange) bool {
	at := group[0].Ended
	ended := func(how record.End, during record.Span) []record.Call {
		return stats.Filter(e.Calls, func(c record.Call) bool { return c.End == how && during.Has(c.Ended) })
	}
	// A service also answers 502 itself: after an error, and after a timeout, of which it notices many at once if it has stood still.
	// One that has begun its answer can only break it off.
	broken := stats.Count(group, func(x record.Exchange) bool { return x.Failure == record.Broken && x.Status == 0 }) >= fewestLost
	unexplained := func(open record.Span) bool { return broken || open.Length() < e.soonestHangUp()/10*9 }
	group = stats.Filter(group, func(x record.Exchange) bool { return unexplained(x.Open()) })
	sent := stats.Each(group, func(x record.Exchange) record.Time { return x.Sent })
	if len(group) < fewestLost || slices.Max(sent)-slices.Min(sent) <= 3*together/2 {
		return false
	}
	closed := ended(record.HungUp, record.Span{From: at - together, To: at + together})
	return stats.Count(closed, func(c record.Call) bool { return unexplained(c.Open()) }) >= fewestLost-1 &&
		(broken || len(group) > len(ended(record.Failed, record.Span{From: slices.Min(sent), To: at + together})))
}

// findSoonestHangUp is the shortest that a probe's call hung before it was closed, or record.Never.
func (e *Evidence) findSoonestHangUp() time.Duration {
	soonest := record.Never
	for _, p := range e.Probes {
		if c, hit := e.Hit(p); hit && c.GivenUp() {
			soonest = min(soonest, c.Open().Length())
		}
	}
	return soonest
}

func (e *Evidence) deathAt(at record.Time, log []record.Exchange) Death {
	d := Death{At: at, Down: record.Never}
	for _, x := range log {
		switch {
		case x.Sent > at && x.Status != 0 && !Lost(x):
			d.Down = x.Sent - at
			return d
		case x.Ended >= at && x.Failure == record.Refused:
			d.Refused++
		case x.Ended >= at-together && x.Sent <= at && Lost(x):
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
