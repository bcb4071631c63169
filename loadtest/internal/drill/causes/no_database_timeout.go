package causes

import (
	"fmt"
	"slices"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

var noDatabaseTimeout = cause{
	name: "no_database_timeout", check: "Waiting for a connection", title: "Requests wait too long when %s hangs",
	lab: "pool-wait", recipe: "acquiretimeout",
	suspects: suspects{
		golang: [2]string{"A query whose context has no deadline, or Query in place of QueryContext", "Give each request a deadline, and pass its context to every query"},
		spring: [2]string{"HikariCP's connection-timeout, which is 30 s by default", "Lower it and validation-timeout, and answer the timeout with 503"},
		node:   [2]string{"A Pool with no connectionTimeoutMillis, which waits for ever", "Set connectionTimeoutMillis, and query_timeout for the statements"},
		python: [2]string{"SQLAlchemy's pool_timeout of 30 s, asyncpg's acquire with no timeout, or no connect_timeout", "Set pool_timeout and connect_timeout to a second or two"},
	},
	ofDatabase: func(t *trial) ruling {
		f, ran := t.freeze()
		switch pool := t.PoolSize(); {
		case !ran:
			return notDecided("%s", t.stopped())
		case t.Died(f.Span):
			return notDecided("The service went down while the database hung, which is no timeout.")
		case f.Unbounded() && !pool.Unbounded:
			return waitedForEver(t, f)
		case t.Spoilt(f.Span):
			return notDecided("%s", t.stallText(f.Span))
		case len(f.Overdue) > 0 && pool.Unbounded:
			return notTested("%s waited for longer than the %s of timeout_within, each with a connection of its own. Limit the pool and drill again.",
				counted(len(f.Overdue), "request"), spoken(t.TimeoutWithin))
		case f.Growing():
			return notTested("While the database hung, requests gave up, but the later ones waited longer, up to %s. They may queue for a worker first, so a longer hang may pass timeout_within.",
				spoken(slices.Max(evidence.Latencies(f.GaveUp))))
		case len(f.GaveUp) < 3:
			return notDecided("Too few requests came to a full pool while the database hung. Raise the rate of %s.", t.Named(t.Users()...))
		}
		text := fmt.Sprintf("While the database hung, %s came after the first had taken its connections, and each ended within %s.",
			counted(len(f.GaveUp), "request"), spoken(slices.Max(evidence.Latencies(f.GaveUp))))
		if len(f.Overdue) > 0 {
			text += fmt.Sprintf(" Note: %d still waited after %s, which is no more than the pool's %d connections. A statement that is under way has no timeout, as with many drivers.",
				len(f.Overdue), spoken(t.TimeoutWithin), f.Connections)
		}
		return sound("%s", text)
	},
	chart: func(t *trial) chart {
		return chart{
			title: "Requests that waited while the database hung", unit: "count",
			caption: "With a timeout, the requests that wait would level off. Here they pile up for as long as the database hangs.",
			lines:   []line{t.unanswered(t.Users(), "requests waiting"), t.connectionsOpen()},
		}
	},
}

func (t *trial) freeze() (evidence.Freeze, bool) {
	phases := t.PhasesOf(record.Frozen)
	if len(phases) == 0 {
		return evidence.Freeze{}, false
	}
	return t.Freeze(phases[0], phases[0].To), true
}

func waitedForEver(t *trial, f evidence.Freeze) ruling {
	overdue := f.Behind
	if len(overdue) == 0 {
		overdue = f.Overdue
	}
	requests, _ := stats.Commonest(stats.Each(overdue, func(x record.Exchange) int { return x.Request }))
	return faulty(f.Whole(), requests,
		fmt.Sprintf("While the database hung, %d requests waited for longer than the %s of timeout_within. The pool has %s, so the others were waiting to get one.",
			len(f.Overdue), spoken(t.TimeoutWithin), counted(f.Connections, "connection")),
		fmt.Sprintf("Each waiting request keeps memory and perhaps a thread, long after its client has left. After a hang of %s, the service had %s unanswered.",
			spoken(f.Length()), counted(evidence.LevelOf(t.Sent(f.Span, t.Users()...)).At(f.To-1), "request")))
}
