package causes

import (
	"fmt"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/record"
)

const leakCost = "Some errors lose a permit or a connection for good. The service looks well until the last one is gone, and then stops until it is restarted."

// poolLeak adds to a ruling on recovery whether the database's pool is as large after the errors as before them.
func poolLeak(t *trial, errors int, so ruling) ruling {
	s := t.Shrink()
	add := func(o outcome, format string, args ...any) ruling {
		so.outcome, so.text = max(so.outcome, o), so.text+" "+fmt.Sprintf(format, args...)
		return so
	}
	switch {
	case so.outcome == found || !t.Trials[0].Relayed:
		return so
	case s.Leaked():
		return faulty(record.Span{From: s.After[0].From, To: t.To}, t.Users(),
			fmt.Sprintf("Before the errors, %d connections to the database could be in use at once. After %d errors at %s only %d could, each of %d times that requests were queued for them.",
				s.Before, errors, t.Subject(), s.After[len(s.After)-1].Size, evidence.Sightings), leakCost)
	case len(s.After) == 0:
		return add(untested, "The database's pool was not filled to one steady size before and after errors, so a slow leak of connections would not show.")
	case !s.Whole():
		return add(untested, "The database's pool had %d connections before the errors and %d after them. The drill cannot tell whether that is a leak, "+
			"a pool that grows slowly, or a load that is spread unevenly over processes.", s.Before, s.After[len(s.After)-1].Size)
	case errors < evidence.ErrorsForLeak && t.Relayed:
		return add(untested, "But only %s failed, and it takes %d to show a slow leak. Raise the rates, or leave them out.", counted(errors, "statement"), evidence.ErrorsForLeak)
	case t.Relayed:
		return add(held, "After %d failed statements, the pool still had its %s.", errors, counted(s.Before, "connection"))
	}
	return add(held, "The database's pool still had its %s.", counted(s.Before, "connection"))
}

func stayedDownAfterDatabase(t *trial, p record.Phase) ruling {
	request, latest := t.Ailing(p.Recovery.From, t.everyRequest())
	if p.Kind == record.Queued || p.Kind == record.QueuedAgain { // there is no load after those
		request, latest = p.Request, t.Sent(p.Recovery, p.Request)
	}
	text := fmt.Sprintf("After %s, the database was well for %s, but the service did not return to its baseline.", t.Doing(p.To-1), spoken(p.Recovery.Length()))
	if latest == nil {
		return notDecided("%s It answered most requests well, but made fewer calls than before, or was disturbed just at the end.", text)
	}
	text += fmt.Sprintf(" Of the last %d %s requests, %s.", len(latest), t.Named(request), evidence.Fates(latest))
	if t.Overworked(p.Recovery.Last(p.Recovery.Length() / 4)) {
		return notDecided("%s Every request is slow, so it may only be short of CPU. Lower the rate, or use a quieter machine.", text)
	}
	return faulty(p.Whole(), []int{request}, text,
		"A failover of a few seconds becomes an outage that lasts until the service is restarted. It keeps its dead connections, or has lost them from its pool.")
}
