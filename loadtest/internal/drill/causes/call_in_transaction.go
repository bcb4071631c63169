package causes

import (
	"cmp"
	"fmt"
	"slices"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

var callInTransaction = cause{
	name: "call_in_transaction", check: "Transactions", title: "A database transaction stays open during the call to %s",
	lab: "tx-scope", recipe: "shorttx",
	suspects: suspects{
		golang: [2]string{"The call is made between Begin and Commit, or in the function given to BeginFunc or Transaction", "Commit, then call, then begin again"},
		spring: [2]string{"@Transactional on the method that calls, or on one of its callers", "Take it off, and use a TransactionTemplate on each side of the call"},
		node:   [2]string{"The call is awaited between BEGIN and COMMIT, or inside $transaction or transaction()", "Commit, then call, then begin again"},
		python: [2]string{"A SQLAlchemy or psycopg session begins a transaction at its first query, even a read; so does Django's ATOMIC_REQUESTS", "Commit or close the session before the call"},
	},
	rule: func(t *trial) ruling {
		if open := t.Transactions(); len(open) > 0 {
			return keptOpen(t, open)
		}
		targets, whole := t.Targets()
		watched := stats.Count(targets, func(target record.Target) bool {
			p, ok := t.ProbeOf(target, record.Hang)
			return ok && len(t.WhileHung(p)) > 0
		})
		switch unseen := t.DatabaseUnseen(); {
		case !t.Database.Named:
			return notTested("%s", unseen)
		case unseen != "":
			return notDecided("%s", unseen)
		case len(targets) == 0:
			return t.noCallers()
		case watched < len(targets):
			return notDecided("The drill could read the database during only %d of %s. %s", watched, counted(len(targets), "hung call"), cmp.Or(t.ending, t.Database.Trouble))
		case !whole:
			return t.tooManyCalls()
		case connectionHeld.rule(t).outcome == found:
			return notTested("PostgreSQL showed no open transaction, but the call holds a connection. A transaction that has not yet run a statement looks the same.")
		}
		return sound("While each call to %s hung, no session of the service was idle in a transaction (%s tried).", t.Dependency, counted(watched, "call"))
	},
	inBodies: transactionInBody,
	chart: func(t *trial) chart {
		return chart{
			title: "Calls in flight to " + t.Dependency + ", and open transactions", unit: "count",
			caption: "A sound service keeps the transactions near zero however many calls wait. Here each call that is made inside one keeps it open.",
			lines:   []line{t.callsInFlight(), t.sampled(transactionsLine, func(s record.Sample) int { return s.Waiting })},
		}
	},
}

func keptOpen(t *trial, open []evidence.Transaction) ruling {
	var calls, statements []string
	var requests []int
	for _, one := range open {
		calls, requests = append(calls, t.Call(one.Target)), append(requests, one.Request)
		statements = append(append(statements, one.Statement), one.Statements...)
	}
	statements, _ = stats.Commonest(stats.Filter(statements, func(s string) bool { return s != "" }))
	text := fmt.Sprintf("With 1 request in the service, a session began a transaction and left it idle for as long as %s hung.", some(calls))
	cost := fmt.Sprintf("Each call keeps a connection and its transaction's locks for as long as %s takes.", t.Dependency)
	during := open[0].Span
	i := slices.IndexFunc(t.rounds, func(r round) bool { return r.void == "" && r.Pool.InTransaction && r.Pool.Seen() })
	if i >= 0 {
		r := t.rounds[i]
		during = r.During()
		if !t.Database.Pooled { // a pooler lets the drill read only when a transaction has just ended
			text += fmt.Sprintf(" %s, the database had %s idle in transaction.", r.inFlight(), counted(r.Pool.Waiting, "session"))
		}
		if r.Pool.Blocked > 0 {
			text += fmt.Sprintf(" %s waited for a lock.", counted(r.Pool.Blocked, "other session"))
		}
		if r.Other.Stalled() {
			text += fmt.Sprintf(" Under load, %s, though %s does not call %s.", r.Other, r.Other.Name, t.Dependency)
		}
	}
	if i >= 0 && t.rounds[i].Bound == evidence.ByPool {
		cost += " " + t.rounds[i].noConnectionLeft()
	} else {
		cost += " When it is slow, other requests have fewer connections, and wait for the rows that are locked."
	}
	ruled := faulty(during, slices.Compact(requests), text, cost)
	ruled.queries = statements[:min(3, len(statements))]
	return ruled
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
