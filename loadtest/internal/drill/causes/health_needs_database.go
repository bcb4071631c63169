package causes

import (
	"fmt"
	"slices"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

var healthNeedsDatabase = cause{
	name: "health_needs_database", check: "Health route", title: "The health route fails when %s does",
	lab: "workers",
	suspects: suspects{
		golang: [2]string{"db.Ping in the handler of the liveness route", "Answer liveness at once, and report the database on another route"},
		spring: [2]string{"/actuator/health as the liveness probe, since it includes the database", "Probe /actuator/health/liveness, or /livez"},
		node:   [2]string{"SELECT 1 in the liveness route, or middleware that takes a client for every request", "Register the liveness route before that middleware, and query nothing"},
		python: [2]string{"SELECT 1 or Depends(get_db) in the liveness route, or middleware that reads a session", "Query nothing in it, and make it async def"},
	},
	ofDatabase: func(t *trial) ruling {
		if t.Health() < 0 {
			return notTested(noHealthRoute)
		} else if a, ill := t.HealthAlone(); ill {
			return faulty(a.Whole(), []int{t.Health()}, fmt.Sprintf("With no other load, when %s, %s.", t.Doing(a.From), ailment(a)),
				"If this is the liveness probe, an outage of the database restarts every replica, and they all reconnect at once. "+
					"If it is only a readiness probe, name the liveness route in the file.")
		}
		alone := stats.Each(t.PhasesOf(record.FrozenAlone, record.Cut), t.HealthIn)
		switch {
		case len(alone) == 0, len(t.PhasesOf(record.Cut)) == 0 && !t.SkipErrors:
			return notDecided("%s", t.stopped())
		case slices.ContainsFunc(alone, func(a evidence.Ailment) bool { return t.Died(a.Whole()) }):
			return notTested("The service went down with the database, which hides how its health route fares. Mend that and drill again.")
		case slices.ContainsFunc(alone, func(a evidence.Ailment) bool { return !a.Seen() || 4*(a.Stalled+a.Failed) > len(a.Sent) }):
			return notDecided("With the database away and no other load, the health route answered well only some of the time. Drill again on a quieter machine.")
		}
		return sound("With no other load, the health route answered at once for as long as the database was away, which was %s at most.",
			spoken(slices.Max(stats.Each(alone, evidence.Ailment.Length))))
	},
	chart: healthChart,
}

const noHealthRoute = "The file names no health route. Add health, with a route that calls nothing."

func ailment(a evidence.Ailment) string {
	if a.Failed > a.Stalled {
		return fmt.Sprintf("%d of the last %d requests to the health route failed", a.Failed, len(a.Sent))
	}
	return fmt.Sprintf("%d of the last %d requests to the health route stalled", a.Stalled, len(a.Sent))
}

func healthChart(t *trial) chart {
	health := []int{t.Health()}
	return chart{
		title: "Requests to the health route, and those that succeeded", unit: "per second", rates: true,
		caption: "The route should need nothing from the database, so the two lines should stay together.",
		lines:   []line{t.sending(health), t.endings(health, goodputLine, t.Right)},
	}
}

// workersWaitForDatabase is the rule of workers_exhausted in the database's trial.
func workersWaitForDatabase(t *trial) ruling {
	f, ran := t.freeze()
	if t.Health() < 0 {
		return notTested(noHealthRoute)
	} else if !ran {
		return notDecided("%s", t.stopped())
	}
	a, open := t.HealthIn(f.Phase), evidence.LevelOf(t.Sent(f.Span, t.Users()...)).Peak(f.Span)
	_, needsDatabase := t.HealthAlone()
	switch {
	case needsDatabase:
		return notTested("The health route needs the database, so it says nothing of the workers. Name a route that calls nothing.")
	case t.Died(f.Span):
		return notDecided("The service went down while the database hung.")
	case a.Ill() && len(t.PhasesOf(record.FrozenAlone)) < 2:
		return notDecided("While the database hung, %s. %s", ailment(a), t.stopped())
	case a.Ill():
		return faulty(f.Whole(), t.Users(), fmt.Sprintf("While the database hung and %d requests waited for it, %s. With no other load, that route answered at once.", open, ailment(a)),
			"A request that waits for the database keeps its worker, or blocks the event loop. "+takenForDead)
	case !a.Seen() || t.Spoilt(f.Span):
		return notDecided("%s", t.stallText(f.Span))
	case !slices.ContainsFunc(t.Users(), func(i int) bool { return t.Requests[i].Port == t.Requests[t.Health()].Port }):
		return notTested("The health route is on another port, which may have workers of its own. Name a route on port %s that calls nothing.", t.Requests[t.Users()[0]].Port)
	case f.Unbounded() || len(f.GaveUp) == 0:
		return notTested("With %d requests waiting for the database, the health route still answered. But nothing bounds them, so more of them may take every worker.", open)
	}
	return sound("With %d requests waiting for the database, the health route answered at once.", open)
}
