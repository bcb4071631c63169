package drill

import (
	"fmt"
	"math"

	"headroom/loadtest/internal/drill/file"
)

// noLimit looks for calls that pass limit_within with nothing of their own to stop them.
func noLimit(e *evidence) ruling {
	h := e.height
	switch {
	case e.bound == ownLimit:
		return limitHeld(e)
	case e.bound == unclear && e.pool.matches:
		return undecided("Calls to %s levelled off at %d, which is also the number of database sessions. Add a request that reads the database without calling %[1]s, to tell a limit from a full pool.", e.name(), h.calls)
	case e.bound == unclear && e.pool.holdsTransactions(h):
		return untested("The transaction's locks stopped the calls at %d, and one limit hides another. Mend that and drill again.", h.calls)
	case e.bound == unclear:
		return undecided("Calls to %s levelled off at %d, at a limit or because the whole service was stuck. Add health, or a request that does not call %[1]s, to tell which.", e.name(), h.calls)
	case h.calls > e.drill.LimitWithin && (e.bound == unbounded || e.bound == byWorkers):
		return unlimited(e)
	case e.bound == unbounded:
		return undecided("%s", e.tooLowARate())
	}
	what := map[bound]string{byPool: "The connection pool", byWorkers: "The workers", byShared: "Something that other requests share"}[e.bound]
	return untested("%s ran out with %s in flight, and one limit hides another. Mend that and drill again.", what, counted(h.calls, "call"))
}

func limitHeld(e *evidence) ruling {
	well := e.other
	if well == nil {
		well = e.health
	}
	text := fmt.Sprintf("Calls to %s levelled off at %d, where the load asked for %d, and %s.", e.name(), e.height.calls, e.height.demand, well)
	if e.other == nil && !e.pool.seen() {
		text += " With no database and no unrelated request in the file, a full connection pool would look the same."
	}
	return sound("%s", text)
}

func unlimited(e *evidence) ruling {
	text := fmt.Sprintf("Calls in flight to %s grew with its latency to %d, past the %d of limit_within, and did not level off.", e.name(), e.height.calls, e.drill.LimitWithin)
	if e.bound == byWorkers {
		text = fmt.Sprintf("Calls in flight to %s grew with its latency to %d, past the %d of limit_within, and stopped only when the workers ran out.", e.name(), e.height.calls, e.drill.LimitWithin)
	}
	cost := fmt.Sprintf("Every waiting call keeps a socket, memory and perhaps a thread, and adds to the work of %s when it is already slow.", e.name())
	if rate := e.callerRate() * e.height.parallel; rate > 0 {
		cost += fmt.Sprintf(" At this load, each second of latency adds %.0f calls, and more traffic adds more.", rate)
	}
	return faulty(text, cost)
}

// tooLowARate names the rate at which the calls would clearly pass limit_within.
func (e *evidence) tooLowARate() string {
	text := fmt.Sprintf("The load put only %s to %s in flight, too few to reach a limit or to pass the %d of limit_within.",
		counted(e.height.calls, "call"), e.name(), e.drill.LimitWithin)
	if len(e.callers()) == 0 {
		return text + " Few requests call it. If the service caches its answers, put " + file.Fresh + " in a request."
	}
	if e.hung.length() == 0 {
		return e.cutShort
	}
	needed := 10 * math.Ceil(e.callerRate()*1.3*float64(e.drill.LimitWithin)/float64(e.height.calls)/10)
	return text + fmt.Sprintf(" Raise the rate of %s from %g to %g a second, or lower limit_within.", e.callerNames(), e.callerRate(), needed)
}
