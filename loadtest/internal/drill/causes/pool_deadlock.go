package causes

import (
	"fmt"
	"slices"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

var poolDeadlock = cause{
	name: "pool_deadlock", check: "Pool deadlock", title: "Requests deadlock on their connections to %s",
	lab: "pool-deadlock", recipe: "oneconnection",
	suspects: suspects{
		golang: [2]string{"A query on the pool inside a transaction, or while rows are still open", "Pass the transaction down, and read the rows to their end first"},
		spring: [2]string{"REQUIRES_NEW or NOT_SUPPORTED inside another transaction", "Use the default propagation, or call that method before the transaction begins"},
		node:   [2]string{"pool.query while a client from pool.connect() is held, or the outer client inside $transaction", "Pass the client down"},
		python: [2]string{"A helper that opens a session of its own while the request's is in a transaction", "Pass the session down"},
	},
	ofDatabase: func(t *trial) ruling {
		if request, found := t.Deadlocked(); found {
			return deadlocked(t, request)
		} else if t.PoolSize().Unbounded {
			return notTested("The pool was never full, so it could not deadlock. Limit it and drill again.")
		}
		for _, request := range t.UserHandlers() {
			stuck, sure := t.Stuck(request)
			twice := slices.ContainsFunc(t.Waves(record.Queued), func(w evidence.Wave) bool {
				return w.Request == request && w.Full && w.Sent >= 2*w.Size && !w.Stuck && w.Recovered
			})
			switch {
			case sure:
				return notDecided("%s But sent alone, it was not seen to hold two connections at once. It may hold one while it waits for a thread or a lock, "+
					"or take a second before it has used the first.", stoodStill(t, stuck))
			case len(stuck) > 1 || len(stuck) == 1 && t.TraceOf(request).TwoAtOnce:
				return notDecided("%s That did not happen each time, so it may have been the machine. Drill again.", stoodStill(t, stuck))
			case !twice:
				return notDecided("The drill could not queue twice as many %s requests as they had connections. %s", t.Named(request), t.ending)
			}
		}
		return sound("Twice as many requests as had a connection were queued and released together, and the pool kept moving (%s).", t.Named(t.UserHandlers()...))
	},
	chart: func(t *trial) chart {
		return t.poolChart("After the release the statements should go on until no request waits. Here they stop, with requests still waiting.")
	},
}

func stoodStill(t *trial, stuck []evidence.Wave) string {
	w := stuck[len(stuck)-1]
	text := fmt.Sprintf("%d %s requests were queued, and released together. Then for %s, %d of them waited while no byte moved to the database and no call was in flight",
		w.Sent, t.Named(w.Request), spoken(w.Still.Length()), w.Waiting)
	if !w.Frozen {
		text += ", until one failed"
	}
	if len(stuck) > 1 {
		text += fmt.Sprintf(". That happened %d times", len(stuck))
	}
	return text + "."
}

func deadlocked(t *trial, request int) ruling {
	stuck, _ := t.Stuck(request)
	kept := slices.Max(stats.Each(stuck, func(w evidence.Wave) int { return w.Kept }))
	return faulty(record.Span{From: stuck[0].From, To: t.To}, []int{request},
		fmt.Sprintf("%s The service had %s. Sent alone, that request uses two at once.", stoodStill(t, stuck), counted(kept, "connection")),
		"Once every connection belongs to a request that waits for another, none can finish. Any burst as large as the pool does that, so a larger pool only makes it rarer.")
}
