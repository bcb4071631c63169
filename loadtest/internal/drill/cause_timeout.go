package drill

import (
	"fmt"
	"time"
)

// timeoutSlack lets a timeout of exactly timeout_within pass.
const timeoutSlack = 400 * time.Millisecond

// noTimeout looks for hung calls whose callers were still waiting after timeout_within.
func noTimeout(e *evidence) ruling {
	within := e.drill.TimeoutWithin + timeoutSlack
	waiting, timedOut := e.overdueCalls(), len(e.firstHangUps())
	switch {
	case e.hung.length() == 0:
		return undecided("%s", e.cutShort)
	case len(waiting) > 0:
		return neverHungUp(e, waiting)
	case timedOut > 0 && e.timeout() <= within:
		return sound("The service hung up on %s after %s, the median of %s.", e.name(), spoken(e.timeout()), counted(timedOut, "hung call"))
	}
	return undecided("No call to %s was held for the %s of timeout_within, and none timed out. Raise the rate of the requests that call it.", e.name(), spoken(e.drill.TimeoutWithin))
}

// overdueCalls are the hung calls that outlasted timeout_within, unless they are a stray few.
func (r *record) overdueCalls() []call {
	within := r.drill.TimeoutWithin + timeoutSlack
	early := arrivedIn(r.calls, span{r.hung.from, r.hung.to.Add(-within)})
	overdue := filter(early, func(c call) bool { return c.ended.IsZero() || c.length() > within })
	if 10*len(overdue) < len(early) {
		return nil
	}
	return overdue
}

func neverHungUp(e *evidence, waiting []call) ruling {
	text := fmt.Sprintf("While %s hung, the service waited on %[3]s for longer than the %[2]s of timeout_within, and did not hang up.",
		e.name(), spoken(e.drill.TimeoutWithin), counted(len(waiting), "call"))
	early := sentIn(e.of(e.callers()...), span{e.hung.from, e.hung.from.Add(time.Second)})
	switch timeout := e.timeout(); {
	case timeout > 0 && timeout <= e.drill.TimeoutWithin:
		text += fmt.Sprintf(" It hung up on others after %s, so only some of its calls have a timeout.", spoken(timeout))
	case len(early) > 0 && len(endedIn(early, e.hung)) == len(early):
		text += " It answered its own clients meanwhile, but left the calls open."
	}
	return faulty(text, fmt.Sprintf("A call that %s never answers keeps whatever it holds, so the service cannot recover by itself. After a hang of %s it had %s unanswered and %s open.",
		e.name(), spoken(e.hung.length()), counted(e.unanswered()(e.hung.to.Add(-tick)), "request"), counted(e.inFlight()(e.hung.to.Add(-tick)), "call")))
}
