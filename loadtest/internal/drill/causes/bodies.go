package causes

import (
	"fmt"
	"slices"
	"time"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

// inBodies has what slow bodies, and clients that leave, add to the ruling of a cause that the other phases did not find.
var inBodies = map[string]func(*trial, ruling) ruling{
	callInTransaction.name: transactionInBody,
	connectionHeld.name:    connectionInBody,
	noLimit.name:           limitEndsAtHeaders,
	noTimeout.name:         timeoutEndsAtHeaders,
}

func (t *trial) withBodies(c cause, ruled ruling) ruling {
	if add := inBodies[c.name]; add != nil && ruled.outcome != found {
		return add(t, ruled)
	}
	return ruled
}

// slowAnswers is what the result says was not looked for, unless it was at every dependency.
func slowAnswers(r *record.Record) []string {
	const text = "answers that are sent slowly"
	missed := stats.Filter(r.Trials, func(t *record.Trial) bool {
		return !t.Relayed && (len(t.Phases) == 0 || !evidence.Of(r, t).SentSlowly())
	})
	switch len(missed) {
	case 0:
		return nil
	case stats.Count(r.Trials, func(t *record.Trial) bool { return !t.Relayed }):
		return []string{text}
	}
	return []string{text + " by " + evidence.Listed(stats.Each(missed, func(t *record.Trial) string { return t.Dependency }))}
}

// streamed returns a round's phase of slow bodies, if it shows anything.
func (t *trial) streamed(index int) (round, bool) {
	r, ran := t.Streamed(index)
	if !ran {
		return round{}, false
	}
	_, rejected := t.RejectionIn(r.Slow)
	return round{Round: r}, t.rounds[index].void == "" && r.Peak > 0 && !rejected && !t.Died(r.During())
}

func (t *trial) whileSlow() string {
	return fmt.Sprintf("This shows only once %s has begun to answer, and sends the rest slowly. ", t.Dependency)
}

func transactionInBody(t *trial, ruled ruling) ruling {
	open := t.BodyTransactions()
	if len(open) == 0 {
		if ruled.outcome == held && connectionInBody(t, ruled).outcome == found {
			return notTested("PostgreSQL showed no open transaction, but a slow answer holds a connection. A transaction that has not yet run a statement looks the same.")
		}
		return ruled
	}
	ruled = faulty(open[0].Span, slices.Compact(stats.Each(open, func(one evidence.Transaction) int { return one.Request })),
		t.whileSlow()+fmt.Sprintf("With 1 request in the service, a session began a transaction and left it idle while the answer to %s stalled half way.",
			some(stats.Each(open, func(one evidence.Transaction) string { return t.Call(one.Target) }))),
		"Each call keeps a connection and its transaction's locks until the last byte of its answer. Gather the answer first, and then write it in one short transaction.")
	for i := range t.rounds {
		if r, ok := t.streamed(i); ok && r.Pool.InTransaction && r.Pool.Seen() && !t.Database.Pooled {
			ruled.during = r.During()
			ruled.text += fmt.Sprintf(" %s, the database had %s idle in transaction.", r.inFlight(), counted(r.Pool.Waiting, "session"))
			if r.Other.Stalled() {
				ruled.text += fmt.Sprintf(" Meanwhile %s, though %s does not call %s.", r.Other, r.Other.Name, t.Dependency)
			}
			break
		}
	}
	if open[0].Statement != "" {
		ruled.queries = []string{open[0].Statement}
	}
	return ruled
}

func connectionInBody(t *trial, ruled ruling) ruling {
	if len(t.BodyTransactions()) > 0 {
		return notTested("The open transaction holds the connection. Mend that and drill again, to see whether the connection is then given back.")
	}
	for i := range t.rounds {
		r, ok := t.streamed(i)
		if !ok {
			continue
		}
		switch slow := connectionIn(r); {
		case slow.outcome == found:
			slow.text = t.whileSlow() + slow.text
			return slow
		case !r.Other.Stalled() || t.rounds[i].Other.Stalled():
		case r.QueriesMidway() && r.Health.Well() && r.Requests[r.Other.Request].UsesDatabase && !r.Other.CallsAnother && r.Pool.Seen() && r.Peak >= r.Pool.Sessions:
			// A request that takes its connection at the first event has made its call by then, so the calls can outnumber the sessions.
			return faulty(r.During(), r.Callers,
				fmt.Sprintf("%sA request runs a statement half way through the answer. With up to %s in flight and %s in the database, %s, though %s does not call %s. Workers were free: %s.",
					t.whileSlow(), counted(r.Peak, "call"), counted(r.Pool.Sessions, "session"), r.Other, r.Other.Name, t.Dependency, r.Health),
				"Each answer keeps a connection until its last byte, and every request that needs the database waits. Give the connection back after each statement.")
		case ruled.outcome == held:
			ruled = notTested("While %s sent its answers slowly, %s. The drill cannot tell what it shares with the calls.", t.Dependency, r.Other)
		}
	}
	return ruled
}

func limitEndsAtHeaders(t *trial, ruled ruling) ruling {
	for i, before := range t.rounds {
		r, ok := t.streamed(i)
		if !ok || before.Bound != evidence.OwnLimit || r.Bound == evidence.OwnLimit {
			continue
		} else if 10*r.Peak <= 13*before.Peak+20 {
			if ruled.outcome == held && (r.Other.Stalled() || r.Health.Stalled()) {
				ruled = notTested("%s But something else ran out when %s sent its answers slowly, so the drill cannot tell whether that limit lasts to their end.", ruled.text, t.Dependency)
			}
			continue
		}
		text := fmt.Sprintf("While %s was slow to begin its answers, the calls levelled off at %d. When it sent the headers at once and the rest slowly, %d %s were in flight",
			t.Dependency, before.Plateau, r.Peak, r.calls())
		if r.Peak > r.LimitWithin && !r.Capped {
			return faulty(r.During(), r.Callers, fmt.Sprintf("%s, past the %d of limit_within. So the limit ends at the headers.", text, r.LimitWithin),
				waitingCallsCost(r)+" Keep the permit until the body has been read or closed.")
		} else if ruled.outcome == held {
			ruled = notTested("%s. So the limit may end at the headers. Raise the rate, or give a reply with more events, to tell.", text)
		}
	}
	return ruled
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
