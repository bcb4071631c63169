package drill

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/load"
)

// record is all that was seen while one dependency was disturbed.
type record struct {
	drill      *file.Drill
	dependency int
	// uses and normal have an entry for each of the streams.
	streams []file.Request
	uses    []usage
	normal  []answers

	whole, baseline, slow, hung span
	// delay is the one on which the slow phase settled.
	delay    time.Duration
	failures []failure
	// cutShort says why the phases stopped, if they did.
	cutShort string

	exchanges  []exchange
	calls      []call
	samples    []sessionSample
	samplesErr error
	stalls     []load.Stall
}

// failure is a stretch in which every call got one status.
type failure struct {
	span
	status int
}

// answers is how one stream was answered in the baseline.
type answers struct {
	statuses     []int
	typical, p90 time.Duration
}

// lateAfter is far enough above the baseline that a busy machine seldom reaches it, and under the
// short waits after which a service sheds.
func (a answers) lateAfter() time.Duration {
	return max(150*time.Millisecond, 4*a.typical, 2*a.p90)
}

func (r *record) name() string { return r.drill.Dependencies[r.dependency].Name }

func (r *record) learnNormal() {
	r.normal = make([]answers, len(r.streams))
	for i := range r.streams {
		good := filter(endedIn(r.of(i), r.baseline), exchange.succeeded)
		statuses := each(good, func(e exchange) int { return e.status })
		slices.Sort(statuses)
		r.normal[i] = answers{slices.Compact(statuses), quantile(latencies(good), 0.5), quantile(latencies(good), 0.9)}
	}
}

// of returns the requests of some streams.
func (r *record) of(streams ...int) []exchange {
	return filter(r.exchanges, func(e exchange) bool { return slices.Contains(streams, e.request) })
}

// callers are the streams that call the dependency.
func (r *record) callers() (streams []int) {
	for i, use := range r.uses {
		if use.calls[r.dependency] {
			streams = append(streams, i)
		}
	}
	return streams
}

func (r *record) names(streams []int) []string {
	return each(streams, func(i int) string { return r.streams[i].Name })
}

func (r *record) callerNames() string {
	return strings.Join(each(r.names(r.callers()), strconv.Quote), " and ")
}

// callerRate is how many requests a second the file sends that call the dependency.
func (r *record) callerRate() (rate float64) {
	for _, i := range r.callers() {
		rate += r.streams[i].Rate
	}
	return rate
}

// callsEach is the calls for each such request in a span.
func (r *record) callsEach(during span) float64 {
	return float64(len(arrivedIn(r.calls, during))) / float64(max(1, len(sentIn(r.of(r.callers()...), during))))
}

// right reports whether a request got a status that it got in the baseline. A 202 in place of a 201 is not.
func (r *record) right(e exchange) bool {
	usual := r.normal[e.request].statuses
	return slices.Contains(usual, e.status) || len(usual) == 0 && e.succeeded()
}

// waited is how long a request took, or has taken so far, less the time for which k6 itself stood still.
func (r *record) waited(e exchange) time.Duration {
	open := span{e.sent, e.ended}
	if e.ended.IsZero() {
		open.to = r.whole.to
	}
	return open.length() - r.stalledIn(open)
}

func (r *record) stalledIn(during span) (total time.Duration) {
	for _, stall := range r.stalls {
		total += during.overlap(span{stall.From, stall.From.Add(stall.Length)})
	}
	return total
}

// spoilt reports whether k6 stood still for so much of a phase that it shows nothing.
func (r *record) spoilt(phase span) bool { return r.stalledIn(phase) > phase.length()/2 }

func (r *record) late(e exchange) bool { return r.waited(e) > r.normal[e.request].lateAfter() }

// suffered reports whether a request was late or got a wrong answer.
func (r *record) suffered(e exchange) bool { return r.late(e) || !e.ended.IsZero() && !r.right(e) }

// recoveryWindow is for how long a service must be as in its baseline to count as recovered.
const recoveryWindow = 1500 * time.Millisecond

// isNormal reports whether the record ends as its baseline was. The calls count too, since a service
// with an open breaker may answer well from a fallback.
func (r *record) isNormal() bool {
	latest := span{r.whole.to.Add(-recoveryWindow), r.whole.to}
	for i := range r.streams {
		recent := filter(r.of(i), func(e exchange) bool { return e.ended.IsZero() || latest.has(e.ended) })
		if share(recent, r.suffered) > 0.2 {
			return false
		}
	}
	expected := r.callsEach(r.baseline) * float64(len(sentIn(r.of(r.callers()...), latest)))
	return expected < 3 || float64(len(arrivedIn(r.calls, latest))) >= 0.7*expected
}
