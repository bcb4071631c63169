package evidence

import (
	"slices"
	"time"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

// WellFor is how long a service must be as in its baseline to count as recovered.
const WellFor = 1500 * time.Millisecond

// latest returns a request's exchanges that show how it fares now. It is nil if too few have been sent since a time.
func (e *Evidence) latest(request int, since record.Time) []record.Exchange {
	judged := stats.Filter(e.Sent(record.Span{From: since, To: e.To}, request), func(x record.Exchange) bool { return x.Done() || e.Late(x) })
	enough := max(1, int(e.Rates[request]*WellFor.Seconds()*0.8))
	if len(judged) < enough {
		return nil
	}
	return judged[max(0, len(judged)-max(enough, 3)):]
}

func (e *Evidence) everyRequest(since record.Time, bad func(record.Exchange) bool) bool {
	return len(e.requests(func(i int) bool {
		latest := e.latest(i, since)
		return latest == nil || stats.Share(latest, bad) > 0.2
	})) == 0
}

// Well reports whether the record ends as its baseline was. The calls count too, since a service
// with an open breaker may answer well from a fallback.
func (e *Evidence) Well(since record.Time) bool {
	return e.To-since >= WellFor && e.everyRequest(since, e.Suffered) && e.stillCalls(since)
}

// OnlySlower reports whether all is as in the baseline but the speed, as when a table has grown.
func (e *Evidence) OnlySlower(since record.Time) bool {
	return e.stillCalls(since) && e.stillAnswers() && e.everyRequest(since, func(x record.Exchange) bool {
		return e.Wrong(x) || e.Waited(x) > e.Usual(x.Request, x.Sent).LateAfter()+2*time.Second
	})
}

// stillAnswers tells a slow service from one that is stuck, whose latest requests have not waited long either.
func (e *Evidence) stillAnswers() bool {
	return len(e.requests(func(i int) bool {
		lately := e.Last(max(2*WellFor, Seconds(3/e.Rates[i])))
		return 2*stats.Count(e.Ended(lately, i), e.Right) < len(e.Sent(lately, i))
	})) == 0
}

// Faster reports whether the baseline was taken in a bad moment, since a request is now much quicker.
func (e *Evidence) Faster(since record.Time) bool {
	return !e.Spoilt(e.Last(WellFor)) && len(e.requests(func(i int) bool {
		return e.Usual(i, since).Typical > 3*stats.Median(Latencies(e.latest(i, since)))+30*time.Millisecond
	})) > 0
}

// Owing reports whether a request from before a time was still unanswered then, and long overdue.
func (e *Evidence) Owing(at record.Time) bool {
	return slices.ContainsFunc(sentIn(e.Exchanges, record.Span{From: e.From, To: at}), func(x record.Exchange) bool {
		return x.Ended > at && at-x.Sent > 2*e.Usual(x.Request, x.Sent).LateAfter()
	})
}

// Flow compares the calls for each answer in the last moments with the baseline's. It is 1 if there are too few to tell.
func (e *Evidence) Flow(since record.Time) float64 {
	senders := e.Callers()
	if len(senders) == 0 {
		senders = e.requests(func(int) bool { return true })
	}
	baseline := e.baselineAt(since).Span
	calls := float64(len(e.Arrived(baseline)))
	if calls < baseline.Length().Seconds() {
		return 1
	}
	perAnswer := func(s record.Span) float64 {
		return float64(len(e.Arrived(s))) / float64(max(1, len(e.Ended(s, senders...))))
	}
	return perAnswer(record.Span{From: since, To: e.To}.Last(max(WellFor, Seconds(4*baseline.Length().Seconds()/calls)))) / perAnswer(baseline)
}

func (e *Evidence) stillCalls(since record.Time) bool {
	for _, i := range e.Callers() {
		lately := record.Span{From: since, To: e.To}.Last(max(WellFor, Seconds(1.5/e.Rates[i])))
		for _, step := range e.Uses[i].Steps {
			if e.Uses[i].Always && len(e.Arrived(lately, step.Route)) == 0 {
				return false
			}
		}
	}
	return e.Flow(since) >= 0.7
}

// Ailing returns the request that fares worst at the end of the record, among some, and its last exchanges if over a fifth suffer.
// They must do so in all the later half of the time too, since one bad moment may be the machine's.
func (e *Evidence) Ailing(since record.Time, requests []int) (worst int, latest []record.Exchange) {
	const tolerated = 0.2
	most, lately := tolerated, e.Last((e.To-since)/2)
	for _, i := range requests {
		if own := e.latest(i, since); stats.Share(own, e.Suffered) > most && stats.Share(e.Sent(lately, i), e.Suffered) > tolerated {
			worst, latest, most = i, own, stats.Share(own, e.Suffered)
		}
	}
	return worst, latest
}

// Overworked reports whether the service answers some requests rightly, and all that it answers slowly.
// That is one which is short of CPU. One that has lost something answers at once, or not at all.
// The health route may stay quick, since it does no work.
func (e *Evidence) Overworked(during record.Span) bool {
	return e.StillWorks(during) && len(e.requests(func(i int) bool {
		return !e.Requests[i].Health && stats.Median(Latencies(e.rightIn(during, i))) < 2*e.Requests[i].Alone+10*time.Millisecond
	})) == 0
}

// StillWorks reports whether some of each request were answered rightly in a span, and not all from a fallback.
func (e *Evidence) StillWorks(during record.Span) bool {
	return (e.Relayed || len(e.Arrived(during)) > 0) && len(e.requests(func(i int) bool { return len(e.rightIn(during, i)) == 0 })) == 0
}

func (e *Evidence) rightIn(during record.Span, request int) []record.Exchange {
	return stats.Filter(e.Ended(during, request), e.Right)
}

// Unsteady reports whether the machine stalled often enough in a span to keep a sound service from being well.
func (e *Evidence) Unsteady(during record.Span) bool { return e.Stalled(during) > during.Length()/10 }

// Down reports whether the service has died and not come back.
func (e *Evidence) Down() bool {
	deaths := e.Deaths()
	return len(deaths) > 0 && deaths[len(deaths)-1].Down == record.Never
}

// Hopeless reports whether waiting longer for a recovery can show nothing more.
func (e *Evidence) Hopeless(p record.Phase) bool {
	const restart, backlog = 30 * time.Second, 20 * time.Second
	if p.Recovery.Length() <= backlog {
		return false
	} else if e.Down() {
		return p.Recovery.Length() > restart
	}
	// A breaker never fails a request that does not call the dependency. A health route may report it, at once.
	bystander, latest := e.Ailing(p.Recovery.From, e.Bystanders())
	lately := p.Recovery.Last(backlog)
	poisoned := latest != nil && (!e.Requests[bystander].Health || stats.Share(latest, e.Late) > 0.5) &&
		stats.Share(e.Sent(lately, bystander), e.Suffered) > 0.5 && !e.Unsteady(lately) // and not for one bad moment of the machine
	// Long streams that are still ending leave no room for a new call.
	draining := slices.ContainsFunc(e.Calls, func(c record.Call) bool { return lately.Has(c.Ended) })
	return poisoned && !draining && len(e.Arrived(lately)) == 0
}

// Withheld is how long after a phase the service made no call, as while a breaker is open.
func (e *Evidence) Withheld(p record.Phase) (longest time.Duration) {
	last := p.To
	for _, c := range e.Arrived(p.Recovery) {
		longest, last = max(longest, c.Arrived-last), c.Arrived
	}
	return longest
}
