package drill

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// span is a stretch of time. The zero span is a phase that was not run.
type span struct{ from, to time.Time }

func lastOf(length time.Duration) span {
	now := time.Now()
	return span{now.Add(-length), now}
}

func (s span) has(t time.Time) bool  { return !t.Before(s.from) && t.Before(s.to) }
func (s span) length() time.Duration { return s.to.Sub(s.from) }
func (s span) seconds() float64      { return s.length().Seconds() }

func (s span) overlap(other span) time.Duration {
	return max(0, min(s.length(), other.length(), s.to.Sub(other.from), other.to.Sub(s.from)))
}

// clockSlack allows for k6, which stamps whole milliseconds.
const clockSlack = 2 * time.Millisecond

func (e exchange) succeeded() bool { return e.status/100 == 2 }

func (e exchange) openAt(t time.Time) bool {
	return !t.Before(e.sent.Add(-clockSlack)) && (e.ended.IsZero() || t.Before(e.ended.Add(clockSlack)))
}

func (e exchange) wasOpenFor(c call) bool { return e.openAt(c.arrived) }

func (c call) length() time.Duration { return c.ended.Sub(c.arrived) }

// timedOut leaves out a call that was dropped at once, which no timeout explains.
func (c call) timedOut() bool { return c.how == callHungUp && c.length() >= 20*time.Millisecond }

func sentIn(log []exchange, s span) []exchange {
	return filter(log, func(e exchange) bool { return s.has(e.sent) })
}

func endedIn(log []exchange, s span) []exchange {
	return filter(log, func(e exchange) bool { return s.has(e.ended) })
}

func arrivedIn(log []call, s span) []call {
	return filter(log, func(c call) bool { return s.has(c.arrived) })
}

func sampledIn(log []sessionSample, s span) []sessionSample {
	return filter(log, func(sample sessionSample) bool { return s.has(sample.at) })
}

// latencies are those of the requests that have ended.
func latencies(log []exchange) (all []time.Duration) {
	for _, e := range log {
		if !e.ended.IsZero() {
			all = append(all, e.ended.Sub(e.sent))
		}
	}
	return all
}

func filter[T any](all []T, keep func(T) bool) (kept []T) {
	for _, item := range all {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// share is 0 for an empty list.
func share[T any](all []T, counts func(T) bool) float64 {
	return float64(len(filter(all, counts))) / float64(max(1, len(all)))
}

func each[T, V any](all []T, value func(T) V) []V {
	values := make([]V, len(all))
	for i, item := range all {
		values[i] = value(item)
	}
	return values
}

// quantile is zero for an empty list.
func quantile[T cmp.Ordered](values []T, q float64) (none T) {
	if len(values) == 0 {
		return none
	}
	return slices.Sorted(slices.Values(values))[min(len(values)-1, int(q*float64(len(values))))]
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// spoken writes a duration for a sentence.
func spoken(d time.Duration) string {
	if d < 995*time.Millisecond {
		return fmt.Sprintf("%d ms", max(1, d.Round(time.Millisecond).Milliseconds()))
	}
	return fmt.Sprintf("%g s", d.Round(100*time.Millisecond).Seconds())
}

// counted writes "1 call" or "2 calls".
func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
