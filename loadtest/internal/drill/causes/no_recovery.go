package causes

import (
	"fmt"
	"time"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/record"
)

var noRecovery = cause{
	name: "no_recovery", check: "Recovery", title: "The service does not recover when %s does",
	suspects: suspects{
		golang: [2]string{"An early return that skips a release, rows.Close, tx.Rollback or the response's Body.Close", "Defer each one on the line after it is acquired"},
		spring: [2]string{"A connection, a permit or a response that is released after the call, and not when it throws", "Use try-with-resources or finally; HikariCP's leak-detection-threshold names the line"},
		node:   [2]string{"A client.release() or a permit after an await that throws, or a response body that is never read", "Release in finally, and consume or cancel every body"},
		python: [2]string{"A connection, session or semaphore that is acquired without with", "Use with or async with, or release in finally"},
	},
	rule: func(t *trial) ruling {
		last := t.Phases[len(t.Phases)-1]
		switch {
		case t.Down() || t.rejected:
			return notDecided("%s", t.ending)
		case !last.Recovered && t.Spoilt(last.Recovery.Last(5*time.Second)):
			return notDecided("%s", t.stallText(last.Recovery.Last(5*time.Second)))
		case !last.Recovered:
			return stayedDown(t, last)
		case len(t.PhasesOf(record.Failing)) == 0:
			return notDecided("%s", t.stopped())
		}
		return slowLeak(t, t.rounds[0])
	},
	chart: func(t *trial) chart {
		return chart{
			title: "Requests, successes, and calls in flight to " + t.Dependency, unit: "a second, or at once",
			caption: "After a phase has ended, the successes should return to the requests that are sent. In a slow phase, the calls should reach the same level each time.",
			lines:   []line{t.sending(t.everyRequest()), t.endings(t.everyRequest(), goodputLine, t.Right), t.callsInFlight()},
		}
	},
}

func stayedDown(t *trial, p record.Phase) ruling {
	text := fmt.Sprintf("After %s, %s was well for %s, but", t.Doing(p.To-1), t.Dependency, spoken(p.Recovery.Length()))
	lately := p.Recovery.Last(p.Recovery.Length() * 3 / 4)
	if calls := len(t.Arrived(lately)); calls == 0 {
		text += fmt.Sprintf(" the service made no call to it in the last %s, not even a breaker's probe.", spoken(lately.Length()))
	} else {
		text += fmt.Sprintf(" the service did not return to its baseline. It made %.0f%% of its usual calls.", 100*t.Flow(p.Recovery.From))
	}
	var ailing []int
	for _, group := range [][]int{t.Callers(), t.Bystanders()} {
		if i, latest := t.Ailing(p.Recovery.From, group); latest != nil {
			ailing = append(ailing, i)
			text += fmt.Sprintf(" Of the last %d %s requests, %s", len(latest), t.Named(i), evidence.Fates(latest))
			if !t.Uses[i].Calls() {
				text += fmt.Sprintf(", though it does not call %s", t.Dependency)
			}
			text += "."
		}
	}
	if errors := t.Errors(); errors > 0 {
		text += fmt.Sprintf(" Until then %s had got a 5xx.", counted(errors, "call"))
	}
	return faulty(p.Whole(), ailing, text, fmt.Sprintf("A short outage of %s becomes a long one of yours. If a breaker is meant to stay open for longer, raise recover_within.", t.Dependency))
}

// slowLeak compares how many calls fitted before the errors and after them.
func slowLeak(t *trial, r round) ruling {
	var slowest time.Duration
	for _, p := range t.Phases {
		slowest = max(slowest, p.Recovery.Length())
	}
	recovered := fmt.Sprintf("The service was well again within %s of each phase", spoken(slowest))
	again := t.PhasesOf(record.SlowAgain)
	switch after := r.Shrunk(); {
	case r.void != "":
		return notDecided("%s", r.void)
	case len(after) == 2 && after[1].Capped && after[1].Peak == after[0].Peak:
		return faulty(record.Span{From: r.Slow.From, To: t.To}, r.Callers,
			fmt.Sprintf("Before the errors, %d calls to %s were in flight at once. After %d errors, the same load got only %d in flight, and as many again %s later.",
				r.InSlow.Peak, t.Dependency, t.Errors(), after[0].Peak, spoken(again[1].From-again[0].To)),
			"Some errors lose a permit or a connection for good. The service looks well until the last one is gone, and then stops until it is restarted.")
	case after != nil:
		return notTested("%s. But %d calls fitted before the errors and %d after them, and the level kept changing, as an adaptive limit's does. The drill cannot tell that from a leak.",
			recovered, r.InSlow.Peak, after[0].Peak)
	case t.Errors() < evidence.ErrorsForLeak:
		return notTested("%s. But only %s got a 5xx, and it takes %d to show a slow leak.", recovered, counted(t.Errors(), "call"), evidence.ErrorsForLeak)
	case !r.InSlow.Capped || len(again) == 0 || r.HeightIn(again[0]).Peak < r.InSlow.Peak-max(1, r.InSlow.Peak/20):
		return notTested("%s. But the load did not fill a limit both before and after the errors, so a slow leak would not show.", recovered)
	}
	return sound("%s. After %d errors, %d calls still fitted in flight.", recovered, t.Errors(), r.HeightIn(again[0]).Peak)
}
