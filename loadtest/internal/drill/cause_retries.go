package drill

import (
	"fmt"
	"slices"
	"time"
)

const (
	// amplifiedFrom lies between a retry budget, which adds a tenth or a fifth, and one retry of every call.
	amplifiedFrom = 1.5
	// attemptsWindow is the end of a failure, by when a breaker has opened and a budget is spent.
	attemptsWindow = 2500 * time.Millisecond
)

// attempts counts the calls for each request at the end of a failure.
type attempts struct {
	calls, requests int
	// usual is the calls for each request in the baseline. It is at least 1, since a cache cannot help in an outage.
	usual float64
	// admittedOnly is true if the requests that were refused before any call are left out.
	admittedOnly bool
}

func (a attempts) each() float64 { return float64(a.calls) / float64(max(1, a.requests)) }

func (a attempts) amplified() bool {
	return a.requests > 0 && a.each() >= amplifiedFrom*a.usual && a.calls-a.requests >= 3
}

func (r *record) attemptsUpTo(end time.Time, h height) attempts {
	window := span{end.Add(-attemptsWindow), end}
	log, calls := r.of(r.callers()...), arrivedIn(r.calls, window)
	a := attempts{calls: len(r.forRequests(calls)), requests: len(sentIn(log, window)), usual: max(1, r.callsEach(r.baseline))}
	// Requests that fill a limit though every call fails at once are waiting to retry. The limit turns the
	// others away, and those would water the count down.
	if !a.amplified() && h.capped && 10*quantile(each(window.ticks(), r.unanswered()), 0.5) >= 8*h.requests() {
		a.admittedOnly = true
		a.requests = len(filter(endedIn(log, window), func(e exchange) bool {
			last := span{e.ended.Add(-r.normal[e.request].p90 - 5*time.Millisecond), e.ended.Add(clockSlack)}
			return slices.ContainsFunc(calls, func(c call) bool { return last.has(c.ended) && e.wasOpenFor(c) })
		}))
	}
	return a
}

// forRequests leaves out background work, such as a reconciler's: calls that came while no request was
// open. It keeps all the calls of a service that makes them after it has answered.
func (r *record) forRequests(calls []call) []call {
	if !r.callsWhileOpen() {
		return calls
	}
	return filter(calls, r.attended())
}

// callsWhileOpen reports whether the service makes its calls before it answers.
func (r *record) callsWhileOpen() bool {
	return share(arrivedIn(r.calls, r.baseline), r.attended()) >= 0.9
}

func (r *record) attended() func(call) bool {
	sent, ended := r.callerMoments()
	return func(c call) bool {
		return sent.upTo(c.arrived.Add(clockSlack)) > ended.upTo(c.arrived.Add(-clockSlack))
	}
}

// retryAmplification looks for calls that multiply while the dependency fails or times out.
func retryAmplification(e *evidence) ruling {
	switch {
	case len(e.failures) == 0:
		return undecided("%s", e.cutShort)
	case len(e.callers()) == 0:
		return undecided("Too few requests call %s to count the calls for each. If the service caches its answers, make each request differ.", e.name())
	}
	var most attempts
	for _, f := range e.failures {
		if window := (span{f.to.Add(-attemptsWindow), f.to}); e.spoilt(window) {
			return undecided("%s", e.stallText(window))
		}
		a := e.attemptsUpTo(f.to, e.height)
		if a.amplified() {
			return retriedFailures(e, f, a)
		} else if a.each() >= most.each() {
			most = a
		}
	}
	switch {
	case most.requests < 3:
		return undecided("Too few requests reached %s while it failed. Raise the rate of %s.", e.name(), e.callerNames())
	case most.each() < 0.6:
		return sound("While %s failed, the service held back, as a breaker does: %s for %s.", e.name(), counted(most.calls, "call"), counted(most.requests, "request"))
	}
	// A budget or a breaker would have shown above, and would cover timeouts too.
	if timedOut, ended, retried := e.retriedTimeouts(); retried && most.each() < 1.07*most.usual {
		return faulty(fmt.Sprintf("While %s hung, the service hung up on %d calls after %s each, but only %d of the requests that waited so long ended: it calls again after a timeout. It did not retry an error status.",
			e.name(), timedOut, spoken(e.timeout()), ended),
			fmt.Sprintf("When %s is slow, it still works on the calls that timed out, and gets each again. Each request also keeps its place in the service for several timeouts.", e.name()))
	}
	return sound("While %s failed, it got %.1f calls for each request, against %.1f in the baseline.", e.name(), most.each(), e.callsEach(e.baseline))
}

func retriedFailures(e *evidence, f failure, a attempts) ruling {
	which, cost := "request", fmt.Sprintf("When %s fails, it gets %.0f calls a second in place of %.0f, just when it can take the least. That can keep it down after the cause has gone.",
		e.name(), float64(a.calls)/attemptsWindow.Seconds(), e.callsEach(e.baseline)*e.callerRate())
	if a.admittedOnly {
		which, cost = "request that reached it", fmt.Sprintf("When %s fails, the requests that wait to retry take all %d places, so others are refused or wait. With a higher limit, the retries would multiply its load.",
			e.name(), e.height.requests())
	}
	return faulty(fmt.Sprintf("After %s of status %d from %s, it still got %.1f calls for each %s, against %.1f in the baseline.",
		spoken(f.length()), f.status, e.name(), a.each(), which, e.callsEach(e.baseline)), cost)
}

// retriedTimeouts compares the calls that timed out with the requests that ended after waiting that long.
// Without retries each timeout ends a request, however many requests a limit turns away.
func (e *evidence) retriedTimeouts() (timedOut, ended int, retried bool) {
	timeout := e.timeout()
	if timeout == 0 {
		return 0, 0, false
	}
	// The first round is left out if there is time: its requests have not yet had all their attempts.
	window := span{e.hung.from.Add(min(e.hung.length()/2, 3*timeout)), e.hung.to}
	long := filter(sentIn(e.of(e.callers()...), e.hung), func(x exchange) bool { return e.waited(x) >= timeout*3/4 })
	timedOut = len(filter(e.calls, func(c call) bool { return c.timedOut() && window.has(c.ended) }))
	ended = len(endedIn(long, window))
	if len(long) == 0 || timedOut < 3 || e.inFlight()(e.hung.to.Add(-tick)) == 0 {
		return timedOut, ended, false
	}
	// The first requests met no queue, so only a further attempt keeps them past the timeout.
	outlasted := share(long[:min(len(long), 4)], func(x exchange) bool { return e.waited(x) >= timeout+min(timeout/2, time.Second) }) > 0.5
	return timedOut, ended, outlasted && float64(timedOut) >= amplifiedFrom*max(1, e.callsEach(e.baseline))*float64(ended)
}
