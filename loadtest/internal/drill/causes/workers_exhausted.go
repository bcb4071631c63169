package causes

import (
	"fmt"
	"slices"

	"headroom/loadtest/internal/drill/evidence"
)

var workersExhausted = cause{
	name: "workers_exhausted", check: "Request workers", title: "Waiting for %s stops requests that never call it",
	lab: "workers", recipe: "bulkhead",
	suspects: suspects{
		golang: [2]string{"A mutex that is held during the call, or one limit on all requests", "Unlock before the call, and give the dependency a limit of its own"},
		spring: [2]string{"Tomcat's 200 threads, all in the call or waiting for it; or synchronized around it on JDK 21's virtual threads", "Add a @Bulkhead that refuses, well under the number of threads"},
		node:   [2]string{"A synchronous call that blocks the event loop, or one limit on all requests", "Await the call, and give the dependency a limit of its own"},
		python: [2]string{"A blocking client such as requests inside async def, which stops the event loop and which no limit helps; or all of a few sync workers", "Await an async client; with sync workers, limit the calls to fewer than there are workers"},
	},
	rule: inEachRound(func(r round) ruling {
		health := r.Evidence.Health()
		switch {
		case r.Bound == evidence.ByWorkers:
			return noWorkerLeft(r)
		case r.Bound == evidence.OwnLimit && r.Health.StalledLater():
			return faulty(r.During(), r.Callers,
				fmt.Sprintf("%s, and the other requests waited for their turn. The route %s. With more, %s.", r.levelledOff(), r.Health.AtFirst(), r.Health),
				"A request that waits for a call's turn keeps its worker, so the queue takes them all. "+takenForDead)
		case r.Bound == evidence.ByShared && r.Health == nil:
			return r.unclear()
		case health < 0:
			return notTested(noHealthRoute)
		case len(r.Callers) == 0:
			return r.tooLowARate()
		case !slices.Contains(r.Bystanders(), health):
			return notTested("The health route calls %s itself, so it says nothing of the workers. Name a route that calls nothing.", r.Dependency)
		case r.Apart(health):
			return notTested("The health route is on another port, which may have workers of its own, as Spring's management port has. Name a route on port %s that calls nothing; in Spring, "+
				"management.endpoint.health.probes.add-additional-paths=true gives /livez.", r.Requests[r.Callers[0]].Port)
		case r.Bound == evidence.ByPool && !r.Health.Well():
			return notTested("The pool ran out first, and then %s. Mend that and drill again, to see whether the workers still run out.", r.Health)
		case !r.Pushed():
			return r.tooLowARate()
		case r.Health == nil:
			return notDecided("The %s were at their height too briefly to see how the health route fares.", r.calls())
		case r.Sluggish():
			return r.unclear()
		case r.HealthHangs() || r.Health.StalledLater():
			return notDecided("%s, %s, but the calls had not levelled off as they do when workers run out. Raise the rate of %s, or use a quieter machine.", r.inFlight(), r.Health, r.Named(r.Callers...))
		}
		return workersToSpare(r)
	}),
	ofDatabase: workersWaitForDatabase,
	chart: func(t *trial) chart {
		if t.Relayed {
			return healthChart(t)
		}
		return chart{
			title: "How long requests that never call " + t.Dependency + " had waited", unit: "seconds",
			caption: "These requests need nothing from the dependency, so the line should stay at zero.",
			lines:   []line{oldest("oldest request", "still unanswered", t.Sent(t.Span, t.Bystanders()...))},
		}
	},
}

const takenForDead = "A load balancer or Kubernetes then takes the service for dead."

// workersToSpare holds only if something bounds the requests that wait, since more of them could take the workers yet.
func workersToSpare(r round) ruling {
	open := r.Health.Open
	seen := fmt.Sprintf("With %s open, %s", counted(open, "request"), r.Health)
	if !r.Health.Well() {
		seen = fmt.Sprintf("With %s open, the health route reported a failure, but answered in %s", counted(open, "request"), spoken(r.Health.Typical))
	}
	if !r.Later && r.QueueOf(r.Callers).Refused == 0 {
		return notTested("%s. But nothing was seen to bound them, so more of them may still take every worker.", seen)
	}
	return sound("%s.", seen)
}

func noWorkerLeft(r round) ruling {
	text := r.levelledOff() + "."
	cost := fmt.Sprintf("With %s in flight and more requests behind, those that never call %s wait too. %s", counted(r.Plateau, "call"), r.Dependency, r.fillsAfter(r.Busy()))
	if !r.HealthHangs() {
		return faulty(r.During(), r.Callers, text+fmt.Sprintf(" Meanwhile %s. The database had only %s, so what they share with the calls is a pool of threads or a lock.",
			r.Other, counted(r.Pool.Sessions, "session")), cost)
	}
	text += fmt.Sprintf(" Meanwhile %s.", r.Health)
	if r.Busy() == 1 {
		text += " One call stopped the whole service, so it blocks an event loop, a lock or the only worker. A limit on calls will not help: make the call without blocking."
	} else if !r.Pool.Seen() {
		text += " This takes the health route to call nothing. If it needs a database connection, the drill cannot tell this from a full pool without database."
	}
	return faulty(r.During(), r.Callers, text, cost+" "+takenForDead)
}
