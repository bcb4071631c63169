package causes

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/record"
)

var retryAmplification = cause{
	name: "retry_amplification", check: "Retries", title: "Retries multiply the calls to %s when it fails",
	lab: "retry-storm", recipe: "retrybudget",
	suspects: suspects{
		golang: [2]string{"A retry loop, go-retryablehttp or an SDK's own retries", "Retry in one layer, within a budget or behind a breaker"},
		spring: [2]string{"@Retry or @Retryable; Apache's client, which sends again after a 429 or 503; the JDK's, which repeats a dropped GET", "Turn the client's own retries off, and retry within a budget or behind a breaker"},
		node:   [2]string{"axios-retry, p-retry, or got and ky, which retry by default", "Retry in one layer, within a budget or behind a breaker"},
		python: [2]string{"tenacity, urllib3's Retry, or an SDK's max_retries", "Retry in one layer, within a budget or behind a breaker"},
	},
	needsErrors: true,
	rule: func(t *trial) ruling {
		var bounded []evidence.Storm
		for _, p := range t.PhasesOf(record.Retrying) {
			switch storm := t.StormIn(p); {
			case t.Spoilt(storm.Window):
				return notDecided("%s", t.stallText(storm.Window))
			case storm.Settled && storm.Amplified():
				return multiplied(t, p, storm)
			case !storm.Settled || t.Died(p.Span):
				return notDecided("The service retries %s after %s, and the drill could not keep that up for long enough to see whether it stops. %s", t.Call(storm.Probe.Target), storm.Probe.Fault, t.ending)
			default:
				bounded = append(bounded, storm)
			}
		}
		return everyRetrySeen(t, bounded)
	},
	chart: func(t *trial) chart {
		return chart{
			title: "Calls that reached " + t.Dependency + ", and the requests that caused them", unit: "per second", rates: true,
			caption: "Without retries, or with a budget, the calls would stay near the requests. With a breaker they would fall.",
			lines:   []line{t.sending(t.Callers()), t.arriving()},
		}
	},
}

func multiplied(t *trial, p record.Phase, s evidence.Storm) ruling {
	each := math.Round(2*s.Each()) / 2 // the ends of the window cut through some requests
	text := fmt.Sprintf("After %s, the service tries %s again.", s.Probe.Fault, t.Call(s.Probe.Target))
	if s.Alone.Each > 1 {
		text += fmt.Sprintf(" One request alone made %d attempts at it.", s.Alone.Each)
	}
	text += fmt.Sprintf(" After %s of that fault and %d failed calls, there were still about %g attempts for each request, so no budget or breaker had stopped them.",
		spoken(p.Length()), s.Failed, each)
	return faulty(p.Whole(), []int{s.Probe.Request}, text,
		fmt.Sprintf("When %s fails, it gets about %g times its usual calls, just when it can take the least. That can keep it down after the cause has gone.", t.Dependency, each))
}

// everyRetrySeen holds only if each fault was given to each call, and each retry was seen to be bounded.
func everyRetrySeen(t *trial, bounded []evidence.Storm) ruling {
	targets, whole := t.Targets()
	if len(targets) == 0 {
		return t.noCallers()
	}
	var retried []string
	for _, target := range targets {
		for _, fault := range append([]record.Fault{record.Hang}, record.Errors...) {
			p, probed := t.ProbeOf(target, fault)
			covered := slices.ContainsFunc(bounded, func(s evidence.Storm) bool { return t.Covers(s, target, fault) })
			switch {
			case !probed:
				return notDecided("The drill could not give %s to %s. %s", fault, t.Call(target), t.stopped())
			case t.Retried(p) && !covered:
				return notDecided("The service retries %s after %s, and the drill could not see whether a budget or a breaker stops that. %s", t.Call(target), fault, t.ending)
			case t.Retried(p) && !slices.Contains(retried, fault.String()):
				retried = append(retried, fault.String())
			}
		}
	}
	tried := "a 500, a 503 or a 429 with Retry-After, or a dropped connection"
	if len(t.Timeouts()) == len(targets) {
		tried = "a timeout, " + tried
	}
	switch {
	case !whole:
		return t.tooManyCalls()
	case len(bounded) == 0:
		return sound("No request called %s again after %s.", t.Dependency, tried)
	}
	most := slices.MaxFunc(bounded, func(a, b evidence.Storm) int { return cmp.Compare(a.Each(), b.Each()) })
	text := fmt.Sprintf("The service retries after %s.", evidence.Listed(retried))
	if most.HeldBack() {
		return sound("%s When the fault went on, it held back: %s for %s. It called again afterwards.", text, counted(most.Calls, "call"), counted(most.Requests, "request"))
	}
	return sound("%s When the fault went on, it made at most %.1f attempts for each request.", text, most.Each())
}
