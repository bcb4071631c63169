// Package evidence measures a record. The drill uses it to steer its phases, and the causes to judge them.
package evidence

import (
	"slices"
	"sort"
	"sync"
	"time"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

// Evidence is the record of one dependency's trial.
type Evidence struct {
	*record.Record
	*record.Trial
	// sent has the exchanges of each request.
	sent          [][]record.Exchange
	baselines     []baseline
	deaths        func() []Death
	soonestHangUp func() time.Duration
	shrink        func() Shrink
}

// A baseline is how each request was answered from a time on, with nothing disturbed.
type baseline struct {
	record.Span
	answers []Answers
}

// Answers is how one request is answered when all is well.
type Answers struct {
	statuses     []int
	Typical, p90 time.Duration
}

// LateAfter is far enough above the baseline that a busy machine seldom reaches it, and under the
// short waits after which a service sheds.
func (a Answers) LateAfter() time.Duration {
	const far = 2 * time.Second
	return max(150*time.Millisecond, min(4*a.Typical, a.Typical+far), min(2*a.p90, a.p90+far))
}

// Of takes the trial to have lasted until its To.
func Of(r *record.Record, t *record.Trial) *Evidence {
	e := &Evidence{Record: r, Trial: t, sent: make([][]record.Exchange, len(r.Requests))}
	e.deaths, e.soonestHangUp, e.shrink = sync.OnceValue(e.findDeaths), sync.OnceValue(e.findSoonestHangUp), sync.OnceValue(e.findShrink)
	for _, x := range sentIn(r.Exchanges, t.Span) {
		if x.Failure != record.Left {
			e.sent[x.Request] = append(e.sent[x.Request], x)
		}
	}
	for _, p := range e.PhasesOf(record.Baseline) {
		b := baseline{Span: p.Span}
		for i, request := range r.Requests {
			b.answers = append(b.answers, usualAnswers(e.Ended(p.Span, i), request))
		}
		e.baselines = append(e.baselines, b)
	}
	return e
}

func usualAnswers(ended []record.Exchange, request record.Request) Answers {
	good := stats.Filter(ended, record.Exchange.Succeeded)
	if len(good) == 0 {
		return Answers{Typical: request.Alone, p90: request.Alone}
	}
	statuses, _ := stats.Commonest(stats.Each(good, func(x record.Exchange) int { return x.Status }))
	return Answers{statuses, stats.Median(Latencies(good)), stats.Quantile(Latencies(good), 0.9)}
}

// baselineAt is the latest that had begun by then, or the first.
func (e *Evidence) baselineAt(t record.Time) baseline {
	later := slices.IndexFunc(e.baselines, func(b baseline) bool { return b.From > t })
	if later < 0 {
		later = len(e.baselines)
	}
	return e.baselines[max(0, later-1)]
}

// Usual is how a request was answered in the last baseline before a time.
func (e *Evidence) Usual(request int, at record.Time) Answers {
	return e.baselineAt(at).answers[request]
}

// PhasesOf returns the phases of some kinds, in order.
func (e *Evidence) PhasesOf(kinds ...record.Kind) []record.Phase {
	return stats.Filter(e.Phases, func(p record.Phase) bool { return slices.Contains(kinds, p.Kind) })
}

func sentIn(log []record.Exchange, during record.Span) []record.Exchange {
	first := func(t record.Time) int { return sort.Search(len(log), func(i int) bool { return log[i].Sent >= t }) }
	return log[first(during.From):first(max(during.From, during.To))]
}

// Sent returns the exchanges of some requests that were sent in a span, in order. It leaves out the clients that hung up.
func (e *Evidence) Sent(during record.Span, requests ...int) []record.Exchange {
	if len(requests) == 1 {
		return sentIn(e.sent[requests[0]], during)
	}
	return stats.Filter(sentIn(e.Exchanges, during), func(x record.Exchange) bool { return x.Failure != record.Left && slices.Contains(requests, x.Request) })
}

// Ended returns the exchanges of some requests that ended in a span.
func (e *Evidence) Ended(during record.Span, requests ...int) []record.Exchange {
	return stats.Filter(e.Sent(record.Span{From: e.From, To: during.To}, requests...), func(x record.Exchange) bool { return during.Has(x.Ended) })
}

// Arrived returns the calls to some routes, or to any, that arrived in a span.
func (e *Evidence) Arrived(during record.Span, routes ...string) []record.Call {
	first := func(t record.Time) int {
		return sort.Search(len(e.Calls), func(i int) bool { return e.Calls[i].Arrived >= t })
	}
	return stats.Filter(e.Calls[first(during.From):first(max(during.From, during.To))], func(c record.Call) bool { return record.Matches(routes, c.Route) })
}

// Sampled returns the database's samples in a span.
func (e *Evidence) Sampled(during record.Span) []record.Sample {
	return stats.Filter(e.Database.Samples, func(s record.Sample) bool { return during.Has(s.At) })
}

func (e *Evidence) requests(keep func(request int) bool) (kept []int) {
	for i := range e.Requests {
		if keep(i) {
			kept = append(kept, i)
		}
	}
	return kept
}

// Callers are the requests that call some routes of the dependency, or any.
func (e *Evidence) Callers(routes ...string) []int {
	return e.requests(func(i int) bool { return len(e.Uses[i].To(routes...)) > 0 })
}

// Bystanders are the requests, with the health route, that were never seen to call the dependency.
// If none was seen to, any of them may.
func (e *Evidence) Bystanders() []int {
	return e.requests(func(i int) bool { return !e.Uses[i].Calls() && !e.Uses[i].Seldom && len(e.Callers()) > 0 })
}

// Health is the index of the health route among the requests, or -1.
func (e *Evidence) Health() int {
	return slices.IndexFunc(e.Requests, func(r record.Request) bool { return r.Health })
}

// Rate adds up those of some requests.
func (e *Evidence) Rate(requests []int) (rate float64) {
	for _, i := range requests {
		rate += e.Rates[i]
	}
	return rate
}

// Right reports whether a request got an answer like those of the baseline. A 202 in place of a 201 is not.
func (e *Evidence) Right(x record.Exchange) bool {
	usual := e.Usual(x.Request, x.Sent).statuses
	return x.Succeeded() && (len(usual) == 0 || slices.Contains(usual, x.Status))
}

// Wrong reports whether a request has ended, and not as in the baseline.
func (e *Evidence) Wrong(x record.Exchange) bool { return x.Done() && !e.Right(x) }

// Lasted is the length of a span so far, less the time for which the drill itself stood still.
func (e *Evidence) Lasted(s record.Span) time.Duration {
	s.To = min(s.To, e.To)
	return s.Length() - e.Stalled(s)
}

// Waited is how long a request took, or has taken so far.
func (e *Evidence) Waited(x record.Exchange) time.Duration { return e.Lasted(x.Open()) }

// Stalled is how much of a span the sender was behind its schedule.
func (e *Evidence) Stalled(during record.Span) (total time.Duration) {
	first := sort.Search(len(e.Stalls), func(i int) bool { return e.Stalls[i].To > during.From })
	for i := first; i < len(e.Stalls) && e.Stalls[i].From < during.To; i++ {
		total += during.Overlap(e.Stalls[i])
	}
	return total
}

// Spoilt reports whether the sender was behind for so much of a span that it shows nothing.
func (e *Evidence) Spoilt(during record.Span) bool { return e.Stalled(during) > during.Length()/2 }

// Late reports whether a request waited much longer than in the baseline.
func (e *Evidence) Late(x record.Exchange) bool {
	return e.Waited(x) > e.Usual(x.Request, x.Sent).LateAfter()
}

// Suffered reports whether a request was late or got a wrong answer.
func (e *Evidence) Suffered(x record.Exchange) bool { return e.Late(x) || e.Wrong(x) }

// Latencies are those of the requests that have ended.
func Latencies(log []record.Exchange) []time.Duration {
	return stats.Each(stats.Filter(log, record.Exchange.Done), func(x record.Exchange) time.Duration { return x.Open().Length() })
}
