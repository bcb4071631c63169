package drill

import "fmt"

// workersExhausted looks for a health route that hangs with the dependency.
func workersExhausted(e *evidence) ruling {
	switch {
	case e.bound == byWorkers:
		return noWorkerLeft(e)
	case e.bound == byShared && !e.health.well():
		return undecided("%s", e.sharedText())
	case e.drill.Health == "":
		return untested("The file names no health route. Add health, with a route that calls nothing.")
	case e.uses[len(e.uses)-1].calls[e.dependency]:
		return untested("The health route calls %s itself, so it says nothing of the workers. Name a route that calls nothing.", e.name())
	case e.bound == byPool && e.health.stalled():
		return untested("The pool ran out first, and then %s. Mend that and drill again, to see whether the workers still run out.", e.health)
	case !e.pushed():
		return undecided("%s", e.tooLowARate())
	case e.health.well():
		return sound("%s, %s.", e.inFlightText(), e.health)
	case e.health == nil:
		return undecided("The calls to %s were at their height too briefly to see how the health route fares.", e.name())
	case !e.healthHangs():
		return sound("%s, the health route reported a failure, but answered in %s.", e.inFlightText(), spoken(e.health.typical))
	}
	return undecided("%s, %s, but the calls had not levelled off as they do when workers run out. Raise the rate of %s, or use a quieter machine.", e.inFlightText(), e.health, e.callerNames())
}

func noWorkerLeft(e *evidence) ruling {
	text := fmt.Sprintf("Calls to %s levelled off at %d, where the load asked for %d.", e.name(), e.height.calls, e.height.demand)
	cost := fmt.Sprintf("With %s in flight no worker is left, and requests that never call %s wait too. %s.", counted(e.height.calls, "call"), e.name(), e.fillsAfter())
	if !e.healthHangs() {
		return faulty(text+fmt.Sprintf(" Meanwhile %s. The database had only %s, so what they share with the calls is a pool of workers or a lock.",
			e.other, counted(e.pool.sessions, "session")), cost)
	}
	text += fmt.Sprintf(" Meanwhile %s.", e.health)
	if !e.pool.seen() {
		text += " If the health route needs a database connection, a full pool would look the same."
	}
	return faulty(text, cost+" A load balancer or Kubernetes then takes the service for dead.")
}
