package causes

import (
	"fmt"
	"slices"
	"time"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

var noTimeout = cause{
	name: "no_timeout", check: "Timeout", title: "Calls to %s do not time out soon enough",
	lab: "breaker", recipe: "breaker",
	suspects: suspects{
		golang: [2]string{"http.Get, http.DefaultClient, or a client with no Timeout", "Set Timeout on the client, or a deadline on the request's context"},
		spring: [2]string{"A RestClient, RestTemplate or WebClient with no read timeout", "Set spring.http.clients.read-timeout, and build the client from the injected builder"},
		node:   [2]string{"fetch, which waits 5 minutes, or axios, which waits for ever", "Pass signal: AbortSignal.timeout(ms)"},
		python: [2]string{"requests with no timeout, httpx with timeout=None, or aiohttp's 5 minutes", "Pass a timeout with every call"},
	},
	rule: func(t *trial) ruling {
		targets, whole := t.Targets()
		var overdue []evidence.Hang
		var unknown []record.Target
		for _, target := range targets {
			switch h, _ := t.HangOf(target); {
			case h.Lasted > t.TimeoutWithin+evidence.TimeoutSlack:
				overdue = append(overdue, h)
			case !h.TimedOut:
				unknown = append(unknown, target)
			}
		}
		if len(overdue) > 0 {
			return neverHungUp(t, overdue)
		}
		for _, r := range t.rounds {
			if waiting := overdueCalls(r); waiting > 0 && r.void == "" {
				return faulty(r.Hung.Whole(), r.Callers, fmt.Sprintf("Under load, the service waited on %d hung %s for longer than the %s of timeout_within, and did not hang up.",
					waiting, r.calls(), spoken(t.TimeoutWithin)), hungCallsCost(t))
			}
		}
		underLoad := t.rounds[0].Timeout()
		switch timeouts := t.Timeouts(); {
		case len(targets) <= 1 && len(timeouts) == 0 && underLoad > 0 && t.rounds[0].void == "":
			return sound("Under load, the service hung up on %s after %s.", t.Dependency, spoken(underLoad))
		case len(targets) == 0:
			return t.noCallers()
		case len(unknown) > 0 && len(t.Deaths()) > 0:
			return notDecided("The socket of %s closed only with the service's process, which is no timeout.", t.Call(unknown[0]))
		case len(unknown) > 0:
			return notDecided("The drill did not see %s time out, or last for the %s of timeout_within. %s", t.Call(unknown[0]), spoken(t.TimeoutWithin), t.ending)
		case !whole:
			return t.tooManyCalls()
		case len(timeouts) == 1:
			return sound("The service hung up on %s after %s.", t.Call(targets[0]), spoken(timeouts[0]))
		default:
			return sound("The service hung up on each of %d different calls to %s, after %s at most.", len(timeouts), t.Dependency, spoken(slices.Max(timeouts)))
		}
	},
	inBodies: timeoutEndsAtHeaders,
	chart: func(t *trial) chart {
		return chart{
			title: "How long the oldest open call to " + t.Dependency + " had waited", unit: "seconds",
			caption: "With a timeout, the line would stop rising at that timeout.",
			lines:   []line{oldest("oldest call", "still open", t.Calls), constant("timeout_within", "the longest that the file allows", t.TimeoutWithin.Seconds())},
		}
	},
}

// overdueCalls counts the hung calls that outlasted timeout_within, unless they are a stray few.
func overdueCalls(r round) int {
	within := r.TimeoutWithin + evidence.TimeoutSlack
	early := r.Arrived(record.Span{From: r.Hung.From, To: r.Hung.To - within}, r.Routes...)
	overdue := stats.Count(early, func(c record.Call) bool { return r.Lasted(c.Open()) > within })
	if 10*overdue < len(early) {
		return 0
	}
	return overdue
}

func hungCallsCost(t *trial) string {
	return fmt.Sprintf("While %s hangs, each call keeps whatever it holds for more than %s.", t.Dependency, spoken(t.TimeoutWithin))
}

func neverHungUp(t *trial, overdue []evidence.Hang) ruling {
	// A service that answers in time and goes on to new calls has a timeout of a kind. Its fault is the calls that pile up.
	waitedFor := stats.Filter(overdue, func(h evidence.Hang) bool {
		return h.Answered == 0 || !slices.ContainsFunc(t.rounds, func(r round) bool {
			return r.Abandoned && r.Peak > r.LimitWithin && record.Matches(r.Routes, t.StepOf(h.Target).Route)
		})
	})
	if len(waitedFor) == 0 {
		return notTested("The service answered its own client after %s, but left %s open. The drill cannot tell whether that call ever times out. Make the timeout close it.",
			spoken(overdue[0].Answered), t.Call(overdue[0].Target))
	}
	first := waitedFor[0]
	text := fmt.Sprintf("The service waited on %s for longer than the %s of timeout_within, and had not hung up by then.",
		some(stats.Each(waitedFor, func(h evidence.Hang) string { return t.Call(h.Target) })), spoken(t.TimeoutWithin))
	if first.Answered > 0 {
		text += fmt.Sprintf(" It answered its own client after %s, but left the call open.", spoken(first.Answered))
	}
	if others := t.Timeouts(); len(others) > 0 {
		text += fmt.Sprintf(" It hung up on another call after %s, so only some of its calls have a short timeout.", spoken(slices.Min(others)))
	}
	cost := hungCallsCost(t)
	for _, r := range t.rounds {
		if end := r.Hung.To - 1; r.void == "" && overdueCalls(r) > 0 {
			cost += fmt.Sprintf(" After a hang of %s under load, the service had %s unanswered and %s open.", spoken(r.Hung.Length()), counted(r.Open.At(end), "request"), counted(r.InFlight.At(end), "call"))
			break
		}
	}
	return faulty(first.Span, slices.Compact(stats.Each(waitedFor, func(h evidence.Hang) int { return h.Request })), text, cost)
}

func timeoutEndsAtHeaders(t *trial, ruled ruling) ruling {
	waited := stats.Filter(t.BodyStalls(), func(s evidence.Stall) bool { return s.Waits })
	overdue := stats.Filter(waited, func(s evidence.Stall) bool { return s.Lasted > t.OverdueAfter(s.Target) })
	if len(overdue) > 0 {
		h, _ := t.HangOf(overdue[0].Target)
		return faulty(overdue[0].Span, slices.Compact(stats.Each(overdue, func(s evidence.Stall) int { return s.Request })),
			fmt.Sprintf("The answer to %s stalled half way. The service waited for longer than the %s of timeout_within, and had not hung up by then. "+
				"With no answer at all it hung up after %s, so that timeout ends at the headers.",
				some(stats.Each(overdue, func(s evidence.Stall) string { return t.Call(s.Target) })), spoken(t.TimeoutWithin), spoken(h.Lasted)),
			hungCallsCost(t)+" Keep the timeout until the body has been read, or start it again at each event.")
	}
	if ruled.outcome != held || len(waited) == 0 {
		return ruled
	}
	if i := slices.IndexFunc(waited, func(s evidence.Stall) bool { return !s.TimedOut }); i >= 0 {
		return notTested("%s But when the answer to %s stalled half way, the drill did not see the service hang up.", ruled.text, t.Call(waited[i].Target))
	}
	longest := slices.Max(stats.Each(waited, func(s evidence.Stall) time.Duration { return s.Lasted }))
	ruled.text += fmt.Sprintf(" When an answer stalled half way, it hung up within %s of the last byte.", spoken(longest))
	return ruled
}
