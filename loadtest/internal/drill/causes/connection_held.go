package causes

import (
	"fmt"
	"slices"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

var connectionHeld = cause{
	name: "connection_held", check: "Database connections", title: "A database connection is held during the call to %s",
	lab: "pool-wait", recipe: "shorttx",
	suspects: suspects{
		golang: [2]string{"A pool.Acquire or db.Conn whose release is deferred, or rows that are still open during the call", "Release it, or read the rows to their end, before the call"},
		spring: [2]string{"Open-session-in-view, which is on by default and keeps the connection however short the transactions are; or @Transactional before the first statement", "Set spring.jpa.open-in-view=false, and call outside @Transactional"},
		node:   [2]string{"A client from pool.connect() that is kept for the whole request, often by middleware", "Use pool.query for each statement"},
		python: [2]string{"A connection for each request, as Django keeps and as Depends(get_db) often does", "Close or return it before the call"},
	},
	rule:     inEachRound(connectionIn),
	inBodies: connectionInBody,
	chart: func(t *trial) chart {
		return chart{
			title: "Calls in flight to " + t.Dependency + ", and the database's sessions", unit: "count",
			caption: "The calls never outnumber the sessions, because each needs one. Requests that do not call it then wait.",
			lines:   []line{t.callsInFlight(), t.sampled(sessionsLine, record.Sample.Sessions), t.unanswered(t.Bystanders(), "other requests waiting")},
		}
	},
}

func connectionIn(r round) ruling {
	switch before, follow := r.SessionsFollowCalls(); {
	case r.Pool.InTransaction:
		return notTested("The open transaction holds the connection. Mend that and drill again, to see whether the connection is then given back.")
	case r.Bound == evidence.ByPool:
		return poolRanOut(r)
	case follow:
		return faulty(r.During(), r.Callers,
			fmt.Sprintf("%s, the service had %s in the database, against %d just before: it opened more as the calls rose. %s", r.inFlight(), counted(r.Pool.Sessions, "session"), before, shownAsIdle),
			fmt.Sprintf("Each call keeps a connection that it does not use, so a slow %s uses up the pool or the database's max_connections.", r.Dependency))
	case r.Bound == evidence.ByShared:
		return r.unclear()
	case !r.Database.Named:
		return notTested("%s", r.Pool.Unseen)
	case !r.Pool.Seen():
		return notDecided("%s", r.Pool.Unseen)
	case len(r.Callers) == 0:
		return r.tooLowARate()
	case r.Other.Stalled() && !r.Capped:
		return notDecided("%s, %s, but the calls had not levelled off as they do at a full pool. Raise the rate of %s, or use a quieter machine.", r.inFlight(), r.Other, r.Named(r.Callers...))
	case r.Database.Pooled:
		return notTested("The database is behind a pooler such as PgBouncer, whose sessions are not the service's connections. The service's own pool did not run out.")
	}
	return worst(stats.Each(r.Handlers(), func(requests []int) ruling { return moreCallsThanSessions(r, requests) }))
}

const shownAsIdle = "PostgreSQL showed them as idle. That is a connection that is kept between statements, as open-session-in-view does, " +
	"or a transaction that has not yet run one, as when @Transactional comes before the call."

func poolRanOut(r round) ruling {
	stalled := r.Other
	if !stalled.Stalled() {
		stalled = r.Health
	}
	text := r.levelledOff() + "."
	if stalled.Stalled() {
		text += fmt.Sprintf(" Meanwhile %s, though %s does not call %s.", stalled, stalled.Name, r.Dependency)
	}
	if r.Health != nil && !r.Health.Stalled() {
		text += fmt.Sprintf(" Workers were free: %s.", r.Health.AtFirst())
	}
	text += fmt.Sprintf(" The database had %s. %s", counted(r.Pool.Sessions, "session"), shownAsIdle)
	return faulty(r.During(), r.Callers, text, "Each call keeps a connection that it does not use. "+r.noConnectionLeft())
}

// moreCallsThanSessions is the only proof from outside that a request lets go of its connection.
func moreCallsThanSessions(r round, requests []int) ruling {
	busy, sessions := r.Busy(), r.Pool.Sessions
	if len(r.Handlers()) > 1 {
		busy -= r.OpenAtHeight(stats.Filter(r.Callers, func(i int) bool { return !slices.Contains(requests, i) }))
	}
	switch reader := r.PoolWitness(); {
	case busy > 1 && sessions == 0:
		return sound("%s, the service had no session in the database, so the calls do not hold one.", r.inFlight())
	case busy > sessions+1:
		return sound("%s, the database had only %s, so the calls do not each hold one.", r.inFlight(), counted(sessions, "session"))
	case busy >= sessions && reader != nil && !r.SessionsComeAndGo():
		return sound("%s and %s in the database, %s, so the calls do not each hold one.", r.inFlight(), counted(sessions, "session"), reader.AtFirst())
	case r.Bound == evidence.ByWorkers:
		return r.hiddenBy()
	}
	advice := "drill with fewer sessions than the limit on calls"
	if r.Busy() > sessions+1 {
		advice = "raise that rate, or leave the other requests that call " + r.Dependency + " out of the file"
	}
	return notTested("The database had %s, and %s never had more calls than that in flight. Each call may hold a connection without using up the pool. To tell, %s.",
		counted(sessions, "session"), r.Named(requests...), advice)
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
