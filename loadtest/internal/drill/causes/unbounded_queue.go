package causes

import (
	"fmt"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/stats"
)

var unboundedQueue = cause{
	name: "unbounded_queue", check: "Waiting for the limit", title: "Requests wait without end for the limit on calls to %s",
	lab: "pool-wait", recipe: "bulkhead",
	suspects: suspects{
		golang: [2]string{"A send on a channel, semaphore.Acquire with no deadline, or MaxConnsPerHost", "Wait for a permit for a short time, and then answer 503"},
		spring: [2]string{"@ConcurrencyLimit, Semaphore.acquire(), or the 5 connections for each route of Apache's client", "Use policy = REJECT, or a @Bulkhead with a short max-wait-duration"},
		node:   [2]string{"p-limit, p-queue, or an agent's maxSockets", "Answer 503 when too many are pending"},
		python: [2]string{"async with on a Semaphore, or a pool of threads or connections with no wait limit", "Acquire with a timeout, and then answer 503"},
	},
	rule: inEachRound(func(r round) ruling {
		switch {
		case r.Abandoned:
			return notTested("The %s that were left open passed any limit. Mend that and drill again.", r.calls())
		case r.Bound == evidence.Unbounded:
			return notTested("The %s did not level off at a limit, so no request had to wait for one.", r.calls())
		case r.Bound != evidence.OwnLimit:
			return r.hiddenBy()
		case r.Later:
			return fellBehind(r)
		}
		return worst(stats.Each(r.Handlers(), func(requests []int) ruling { return waitsEnd(r, requests) }))
	}),
	chart: func(t *trial) chart {
		return chart{
			title: "How long the oldest unanswered request had waited", unit: "seconds",
			caption: "The line rises for as long as the dependency is slow. A service that refuses what it cannot do keeps it flat.",
			lines: []line{
				oldest("oldest request", "still unanswered", t.Sent(t.Span, t.Callers()...)),
				constant("timeout_within", "the longest that the file allows", t.TimeoutWithin.Seconds()),
			},
		}
	},
}

func waitsEnd(r round, requests []int) ruling {
	switch q := r.QueueOf(requests); {
	case q.Refused > 0:
		return sound("With the limit of %d full, the service turned away %d of %d %s requests.", r.Plateau, min(q.Refused, q.Sent), q.Sent, r.Named(requests...))
	case q.Longest > r.TimeoutWithin:
		return faulty(q.Phase.Whole(), requests,
			fmt.Sprintf("%s. The other %s requests waited ever longer, for more than the %s of timeout_within, and %s. After %s, %d were waiting.",
				r.levelledOff(), r.Named(requests...), spoken(r.TimeoutWithin), fewRefused(q), spoken(q.Phase.Length()), q.Waiting),
			fmt.Sprintf("The queue grows for as long as %s is slow. Soon every answer comes after its client has left, and the service stays behind when the cause has gone.", r.Dependency))
	case q.Delayed > 0 && q.Throttled():
		return notDecided("%s. %s requests then waited for up to %s and %s, but the wait did not reach the %s of timeout_within. Raise their rate.",
			r.levelledOff(), r.Named(requests...), spoken(q.Longest), fewRefused(q), spoken(r.TimeoutWithin))
	}
	return notTested("No %s request was refused or had to wait, so the drill did not see what happens to those that find the limit full.", r.Named(requests...))
}

func fewRefused(q evidence.Queue) string {
	if q.Stray > 0 {
		return fmt.Sprintf("only %d of %d failed", q.Stray, q.Sent)
	}
	return fmt.Sprintf("none of %d was refused", q.Sent)
}
