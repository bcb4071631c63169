package evidence

import (
	"slices"
	"sort"
	"time"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

// AfterAnswer is how long after its answer a request may still end its transaction.
const AfterAnswer = 30 * time.Millisecond

// A Trace is how one request uses the database when it is sent alone.
type Trace struct {
	// RoundTrips include pings, BEGIN and COMMIT.
	RoundTrips int
	// Lead is the time to the first of them, and Hold that for which it was seen to keep a connection.
	Lead, Hold time.Duration
	// TwoAtOnce is true if it takes a second connection before it has given the first back.
	TwoAtOnce bool
}

// Trips returns the round trips that began in a span.
func (e *Evidence) Trips(during record.Span) []record.Trip {
	all := e.Wire.Trips
	first := func(t record.Time) int { return sort.Search(len(all), func(i int) bool { return all[i].Sent >= t }) }
	return all[first(during.From):first(max(during.From, during.To))]
}

// TraceOf takes the median of the request's traces, since a timer's statements may fall into one of them.
func (e *Evidence) TraceOf(request int) (t Trace) {
	var all [][]record.Trip
	var leads []time.Duration
	for _, index := range e.Trials[0].Traces {
		if x := e.Exchanges[index]; x.Request == request {
			trips := stats.Filter(e.Trips(record.Span{From: x.Sent, To: x.Ended + AfterAnswer}), func(t record.Trip) bool { return t.End == record.Answered })
			if all = append(all, trips); len(trips) > 0 {
				leads = append(leads, trips[0].Sent-x.Sent)
			}
		}
	}
	if t.RoundTrips = stats.Median(stats.Each(all, func(trips []record.Trip) int { return len(trips) })); t.RoundTrips == 0 {
		return t
	}
	t.Lead, t.Hold = stats.Median(leads), stats.Median(stats.Each(all, held))

	// A pool that lends its connections in turn gives another one for each transaction. One that lends the
	// latest first gives a second only while the first is out.
	turns := stats.Each(all, func(trips []record.Trip) []int {
		return slices.Compact(stats.Each(trips, func(t record.Trip) int { return t.Connection }))
	})
	returns := stats.Share(turns, func(order []int) bool { return len(distinct(order)) < len(order) })
	several := stats.Filter(turns, func(order []int) bool { return len(order) > 1 })
	alwaysTheSame := 2*len(several) > len(turns) && stats.Share(several, func(order []int) bool {
		return slices.Equal(distinct(order), distinct(several[len(several)/2]))
	}) > 0.7
	t.TwoAtOnce = returns > 0.5 || alwaysTheSame
	return t
}

func distinct(values []int) []int { return slices.Compact(slices.Sorted(slices.Values(values))) }

// held adds up the trips, and the short pauses between two on one connection.
func held(trips []record.Trip) (total time.Duration) {
	const pause = 20 * time.Millisecond
	for i, t := range trips {
		total += t.Open().Length()
		if i > 0 && trips[i-1].Connection == t.Connection && t.Sent-trips[i-1].Ended < pause {
			total += t.Sent - trips[i-1].Ended
		}
	}
	return total
}

// Users are the requests, without the health route, that use the database each time.
func (e *Evidence) Users() []int {
	return e.requests(func(i int) bool { return !e.Requests[i].Health && e.TraceOf(i).RoundTrips > 0 })
}

// Subject names the dependency in a sentence.
func (e *Evidence) Subject() string {
	if e.Relayed {
		return "the database"
	}
	return e.Dependency
}
