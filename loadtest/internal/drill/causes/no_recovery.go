package causes

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

var noRecovery = cause{
	name: "no_recovery", check: "Recovery", title: "The service does not recover when %s does",
	lab: "leak", recipe: "scopedrelease",
	suspects: suspects{
		golang: [2]string{"An early return that skips a release, rows.Close, tx.Rollback or the response's Body.Close", "Defer each one on the line after it is acquired"},
		spring: [2]string{"A connection, a permit or a response that is released after the call, and not when it throws", "Use try-with-resources or finally; HikariCP's leak-detection-threshold names the line"},
		node:   [2]string{"A client.release() or a permit after an await that throws, or a response body that is never read", "Release in finally, and consume or cancel every body"},
		python: [2]string{"A connection, session or semaphore that is acquired without with; or a blocking wait for the pool inside async def, which stops the requests that would free it", "Use with or async with; use def for a route with a synchronous session"},
	},
	needsErrors: true,
	rule: func(t *trial) ruling {
		if lost, shrunk := lostToLeavers(t); shrunk {
			return worst([]ruling{lost, recovers(t)})
		}
		return recovers(t)
	},
	ofDatabase: recoversWithDatabase,
	chart: func(t *trial) chart {
		if s := t.Shrink(); s.Leaked() {
			return t.poolChart(fmt.Sprintf("Before the errors, the statements levelled off at %d.", s.Before))
		} else if t.Relayed {
			return chart{
				title: "Requests, and successes", unit: "per second", rates: true, caption: "After a phase has ended, the successes should return to the requests that are sent.",
				lines: []line{t.sending(t.everyRequest()), t.endings(t.everyRequest(), goodputLine, t.Right)},
			}
		}
		return chart{
			title: "Requests, successes, and calls in flight to " + t.Dependency, unit: "a second, or at once", rates: true,
			caption: "After a phase has ended, the successes should return to the requests that are sent. In a slow phase, the calls should reach the same level each time.",
			lines:   []line{t.sending(t.everyRequest()), t.endings(t.everyRequest(), goodputLine, t.Right), t.callsInFlight()},
		}
	},
}

func recovers(t *trial) ruling {
	switch last := t.Phases[len(t.Phases)-1]; {
	case t.doubt() != "":
		return notDecided("%s", t.doubt())
	case !last.Recovered && last.Kind == record.QueuedAgain:
		return stayedDownAfterDatabase(t, last)
	case !last.Recovered:
		return stayedDown(t, last)
	case len(t.PhasesOf(record.Failing)) == 0:
		return notDecided("%s", t.stopped())
	}
	return poolLeak(t, t.Errors(), slowLeak(t, t.rounds[0]))
}

func recoversWithDatabase(t *trial) ruling {
	last := t.Phases[len(t.Phases)-1]
	switch errors := t.BrokenStatements(); {
	case t.doubt() != "":
		return notDecided("%s", t.doubt())
	case !last.Recovered:
		return stayedDownAfterDatabase(t, last)
	case len(t.PhasesOf(record.Cut)) == 0:
		return notDecided("%s", t.stopped())
	default:
		return poolLeak(t, errors, sound("The service was well again within %s of each phase.", spoken(t.slowestRecovery())))
	}
}

// doubt says why the way in which the trial ended shows nothing about recovery. It is empty if there is no such reason.
func (t *trial) doubt() string {
	last := t.Phases[len(t.Phases)-1]
	end, lately := last.Recovery.Last(5*time.Second), last.Recovery.Last(last.Recovery.Length()/4)
	switch {
	case t.Down() || t.rejection != "":
		return cmp.Or(t.rejection, t.ending)
	case last.Recovered:
		return ""
	case t.Spoilt(end):
		return t.stallText(end)
	case t.Unsteady(lately) && t.StillWorks(lately):
		return t.stallText(lately)
	}
	return ""
}

func stayedDown(t *trial, p record.Phase) ruling {
	text := fmt.Sprintf("After %s, %s was well for %s, but", t.Doing(p.To-1), t.Dependency, spoken(p.Recovery.Length()))
	cost := fmt.Sprintf("A short outage of %s becomes a long one of yours.", t.Dependency)
	if p.Kind == record.Leaving && t.Left(t.everyRequest()...) > 0 {
		text = fmt.Sprintf("After %s hung up half way, %s was well for %s, but", t.leavers(), t.Dependency, spoken(p.Recovery.Length()))
		cost = leaversCost
	}
	lately := p.Recovery.Last(p.Recovery.Length() * 3 / 4)
	if len(t.Arrived(lately)) == 0 {
		text += fmt.Sprintf(" the service made no call to it in the last %s.", spoken(lately.Length()))
	} else {
		text += " the service did not return to its baseline."
	}
	var ailing []int
	for _, group := range [][]int{t.Callers(), t.Bystanders()} {
		if i, latest := t.Ailing(p.Recovery.From, group); latest != nil {
			ailing = append(ailing, i)
			text += fmt.Sprintf(" Of the last %d %s requests, %s", len(latest), t.Named(i), evidence.Fates(latest))
			if !slices.ContainsFunc(latest, t.Wrong) && !slices.ContainsFunc(latest, func(x record.Exchange) bool { return !x.Done() }) {
				text += " after " + spoken(stats.Median(evidence.Latencies(latest)))
			}
			if !t.Uses[i].Calls() {
				text += fmt.Sprintf(", though it does not call %s", t.Dependency)
			}
			text += "."
		}
	}
	later := slices.ContainsFunc(t.rounds, func(r round) bool { return r.Later })
	switch {
	case t.Overworked(p.Recovery.Last(p.Recovery.Length() / 4)):
		return notDecided("%s It still calls, and every request is slow, so it may only be short of CPU. Lower the rate, or use a quieter machine.", text)
	case ailing == nil && !later:
		return notDecided("%s It answers as before with fewer calls, either from a cache or from a fallback that it does not leave. If it has a cache, put {{fresh}} in the request.", text)
	case len(t.Arrived(lately)) == 0 && !t.Hopeless(p):
		cost += " If the service is meant to wait longer than that before it calls again, raise recover_within."
	}
	if errors := t.Errors(); errors > 0 {
		text += fmt.Sprintf(" Until then %s had got a 5xx.", counted(errors, "call"))
	}
	return faulty(p.Whole(), ailing, text, cost)
}

func (t *trial) slowestRecovery() time.Duration {
	return slices.Max(stats.Each(t.Phases, func(p record.Phase) time.Duration { return p.Recovery.Length() }))
}

// slowLeak compares how many calls fitted before the errors and after them.
func slowLeak(t *trial, r round) ruling {
	recovered := fmt.Sprintf("The service was well again within %s of each phase", spoken(t.slowestRecovery()))
	again := t.PhasesOf(record.SlowAgain)
	before, after := r.InSlow.Peak, stats.Each(again, r.HeightIn)
	unsteady := slices.IndexFunc(again, func(p record.Phase) bool { return t.Unsteady(p.Span) })
	switch {
	case r.void != "":
		return notDecided("%s", r.void)
	case r.Leaked() && r.Blurred(record.SlowAgain):
		return blurred(r, again[1])
	case r.Leaked():
		return faulty(record.Span{From: r.Slow.From, To: t.To}, r.Callers,
			fmt.Sprintf("Before the errors, %d calls to %s were in flight at once. After %d errors, the same load got only %d in flight, and as many again %s later.",
				before, t.Dependency, t.Errors(), after[0].Peak, spoken(again[1].From-again[0].To))+t.orLeavers(),
			leakCost)
	case unsteady >= 0 && !r.Refilled(after[len(after)-1]):
		return notDecided("%s", t.stallText(again[unsteady].Span))
	case r.Shrunk():
		return notTested("%s. But %d calls fitted before the errors and %d after them. The drill cannot tell whether that is a leak, a limit that adapts, or a load that is spread unevenly over processes.",
			recovered, before, after[len(after)-1].Peak)
	case t.Errors() < evidence.ErrorsForLeak:
		return notTested("%s. But only %s got a 5xx, and it takes %d to show a slow leak.", recovered, counted(t.Errors(), "call"), evidence.ErrorsForLeak)
	case !r.InSlow.Capped || len(after) == 0 || !r.Refilled(after[len(after)-1]):
		return notTested("%s. But the load did not fill a limit both before and after the errors, so a slow leak would not show.", recovered)
	}
	return sound("%s. After %d errors, %s still fitted in flight.", recovered, t.Errors(), counted(after[len(after)-1].Peak, "call"))
}

// blurred is the ruling on what would be a leak, had the service kept its speed. It must not let the drill pass.
func blurred(r round, again record.Phase) ruling {
	return notDecided("At first %d calls to %s fitted in flight, and later only %d. But the service's own work had become slower, which keeps permits busy too. "+
		"The drill cannot tell whether that is a leak. Run it again on a quieter machine.", r.InSlow.Peak, r.Dependency, r.HeightIn(again).Peak)
}
