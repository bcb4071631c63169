package causes

import (
	"cmp"
	"fmt"
	"slices"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/stats"
)

var noLimit = cause{
	name: "no_limit", check: "Limit on calls", title: "Too many calls to %s can be in flight at once",
	lab: "bulkhead", recipe: "bulkhead",
	suspects: suspects{
		golang: [2]string{"An http.Client, which opens a connection for every call", "Take a permit from a semaphore first, with a short wait"},
		spring: [2]string{"RestClient on virtual threads or on Tomcat's 200; or @TimeLimiter, which frees the permit and leaves the call open", "Add Resilience4j's @Bulkhead, and put the timeout on the HTTP client"},
		node:   [2]string{"fetch or axios, which have no limit; or Promise.race with a timer, which leaves the call open", "Count the calls and refuse past a limit, and time out with an AbortSignal"},
		python: [2]string{"A new client for each call, or one with no limit on its connections", "Share one client, behind a semaphore with a short wait"},
	},
	rule: inEachRound(func(r round) ruling {
		overflowed := r.InSlow.Capped && 10*r.Peak > 13*r.InSlow.Peak+20
		switch {
		case r.Peak > r.LimitWithin && (r.Abandoned || overflowed && r.Bound == evidence.OwnLimit):
			return leftOpen(r)
		case r.Peak > r.LimitWithin && (r.Bound == evidence.Unbounded || r.Bound == evidence.ByWorkers):
			return unlimited(r, unthrottled(r), r.Peak)
		case r.Bound == evidence.Unbounded:
			return r.tooLowARate()
		case r.Bound != evidence.OwnLimit:
			return r.hiddenBy()
		case r.Later:
			return fellBehind(r)
		}
		return worst(stats.Each(r.Handlers(), func(requests []int) ruling { return underTheLimit(r, requests) }))
	}),
	inBodies: limitEndsAtHeaders,
	chart: func(t *trial) chart {
		return chart{
			title: "Calls in flight to " + t.Dependency, unit: "calls",
			caption: "With a limit, the line would be flat at that limit for as long as the dependency is slow or hung.",
			lines:   []line{t.callsInFlight(), constant("limit_within", "the most that the file allows", float64(t.LimitWithin))},
		}
	},
}

// unthrottled leaves out the requests that met a limit while the dependency was slow, unless all did.
func unthrottled(r round) []int {
	free := slices.Concat(stats.Filter(r.Handlers(), func(requests []int) bool { return !r.QueueOf(requests).Throttled() })...)
	if len(free) == 0 {
		return r.Callers
	}
	return free
}

func waitingCallsCost(r round) string {
	return fmt.Sprintf("Every waiting call keeps a socket, memory and perhaps a thread, and adds to the work of %s when it is already slow.", r.Dependency)
}

func unlimited(r round, requests []int, calls int) ruling {
	text := fmt.Sprintf("The %s grew with its latency to %d in flight, past the %d of limit_within, and", r.calls(), calls, r.LimitWithin)
	switch r.Bound {
	case evidence.ByWorkers:
		text += " stopped only when the workers ran out."
	case evidence.OwnLimit:
		text = fmt.Sprintf("Other requests met a limit on %s, but %s did not: it had %d calls in flight, past the %d of limit_within.", r.Dependency, r.Named(requests...), calls, r.LimitWithin)
	default:
		text += fmt.Sprintf(" did not level off. The drill cannot tell whether there is a limit above %d. If there is, set limit_within to it.", calls)
	}
	cost := waitingCallsCost(r)
	if rate := r.CallRate(); rate > 0 {
		cost += fmt.Sprintf(" At this load, each second of latency adds %s calls, and more traffic adds more.", render.Number(rate))
	}
	return faulty(r.During(), requests, text, cost)
}

func leftOpen(r round) ruling {
	text := fmt.Sprintf("While %s hung, the service gave up on calls but left them open, and made new ones: %d were open at once, past the %d of limit_within.", r.Dependency, r.Peak, r.LimitWithin)
	if r.InSlow.Capped {
		text += fmt.Sprintf(" While it was only slow they levelled off at %d, so a limit counts only the calls that are still waited for.", r.InSlow.Plateau)
	}
	return faulty(r.During(), r.Callers, text, waitingCallsCost(r))
}

// fellBehind is for a service that answers first. Its calls level off at the size of an executor, and say nothing of the queue before that.
func fellBehind(r round) ruling {
	p := r.Hung
	if r.Behind(r.Slow) > r.Behind(p) {
		p = r.Slow
	}
	return notTested("The service answers first and calls later. The calls levelled off at %d, and in %s they fell %d behind the requests that had been answered. "+
		"They wait in a queue that the drill cannot see: check that it has a bound, or that it is stored.", r.Plateau, spoken(p.Length()), r.Behind(p))
}

// underTheLimit judges one handler, since another's limit makes the calls level off too.
func underTheLimit(r round, requests []int) ruling {
	if len(r.Handlers()) > 1 && !r.QueueOf(requests).Throttled() {
		if open := r.OpenAtHeight(requests); open > r.LimitWithin {
			return unlimited(r, requests, open)
		}
		return notTested("%s. But no %s request was refused or had to wait, so it may not be under that limit. Its rate is too low to show one of its own.", r.levelledOff(), r.Named(requests...))
	}
	return sound("%s, and %s.", r.levelledOff(), cmp.Or(r.Other, r.Health).AtFirst())
}

func limitEndsAtHeaders(t *trial, ruled ruling) ruling {
	for i, before := range t.rounds {
		r, ok := t.streamed(i)
		if !ok || before.Bound != evidence.OwnLimit || r.Bound == evidence.OwnLimit {
			continue
		} else if 10*r.Peak <= 13*before.Peak+20 {
			if ruled.outcome == held && (r.Other.Stalled() || r.Health.Stalled()) {
				ruled = notTested("%s But something else ran out when %s sent its answers slowly, so the drill cannot tell whether that limit lasts to their end.", ruled.text, t.Dependency)
			}
			continue
		}
		text := fmt.Sprintf("While %s was slow to begin its answers, the calls levelled off at %d. When it sent the headers at once and the rest slowly, %d %s were in flight",
			t.Dependency, before.Plateau, r.Peak, r.calls())
		if r.Peak > r.LimitWithin && !r.Capped {
			return faulty(r.During(), r.Callers, fmt.Sprintf("%s, past the %d of limit_within. So the limit ends at the headers.", text, r.LimitWithin),
				waitingCallsCost(r)+" Keep the permit until the body has been read or closed.")
		} else if ruled.outcome == held {
			ruled = notTested("%s. So the limit may end at the headers. Raise the rate, or give a reply with more events, to tell.", text)
		}
	}
	return ruled
}
