package causes

import (
	"cmp"
	"fmt"
	"slices"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

var unboundedPool = cause{
	name: "unbounded_pool", check: "Size of the pool", title: "The service can take more connections than %s has",
	lab: "replicas", recipe: "replicashare",
	suspects: suspects{
		golang: [2]string{"database/sql with no SetMaxOpenConns, or pgxpool's default, which follows the number of cores", "Set it to this replica's share of max_connections"},
		spring: [2]string{"A maximum-pool-size that was raised for one instance, or a DriverManagerDataSource", "Set spring.datasource.hikari.maximum-pool-size to this replica's share"},
		node:   [2]string{"A new Client or Pool for each request, or a pool in each process of a cluster", "Share one Pool, with max set to this process's share"},
		python: [2]string{"NullPool, max_overflow=-1, an engine for each request, or pool_size plus max_overflow in each worker", "Share one engine, and divide the connections among all workers of all replicas"},
	},
	ofDatabase: func(t *trial) ruling {
		pool := t.PoolSize()
		w := pool.Largest
		switch {
		case t.Database.Pooled && !pool.Bounded:
			return notTested("The service's connections were not seen to level off, but they lead to a pooler such as PgBouncer. Check the pooler's own limits.")
		case pool.Unbounded:
			return followedRequests(t, w)
		case w.TurnedAway > 0 && w.Kept+2 >= t.Allowed() && t.Database.GivenMax == 0:
			return faulty(w.Whole(), []int{w.Request}, fmt.Sprintf("With %d %s requests waiting, the service had %s and asked for more, which PostgreSQL refused. It allows this user %d.",
				w.Sent, t.Named(w.Request), counted(w.Kept, "connection"), t.Allowed()), serverRunsOut)
		case w.Size == 0:
			return notDecided("No statement reached the relay while requests were queued. %s", t.ending)
		}
		seen := fmt.Sprintf("With %d %s requests waiting, the service had %s in use", w.Sent, t.Named(w.Request), counted(w.Size, "connection"))
		if w.Kept > w.Size {
			seen += fmt.Sprintf(", of %d that were open", w.Kept)
		}
		size := max(w.Size, w.Kept)
		if ruled, over := overBudget(t, size, seen); over {
			ruled.during, ruled.requests = w.Whole(), []int{w.Request}
			return ruled
		}
		switch {
		case !pool.Bounded:
			return notDecided("%s, but the number had not levelled off for every request. Run the drill again on a quieter machine. %s", seen, t.ending)
		case t.Database.Pooled:
			return sound("%s. They lead to a pooler such as PgBouncer, whose own limits the drill cannot see.", seen)
		case t.Database.Replicas == 0:
			return sound("%s. PostgreSQL allows %d, which is enough for %s. Add replicas to the file to check yours.", seen, t.Allowed(), counted(t.Allowed()/size, "such replica"))
		}
		return sound("%s. %s need %d, and PostgreSQL allows %d.", seen, counted(t.Database.Replicas, "replica"), size*t.Database.Replicas, t.Allowed())
	},
	withoutRelay: inEachRound(shownBySlowCalls),
	chart: func(t *trial) chart {
		if t.Relayed {
			return t.poolChart("With a limit on the pool, the connections would stop rising at that limit, however many requests wait.")
		}
		return chart{
			title: "Calls in flight to " + t.Dependency + ", and the database's sessions", unit: "count",
			caption: "With a limit on the pool, the sessions would stop rising at that limit, however many calls wait.",
			lines:   []line{t.callsInFlight(), t.sampled(sessionsLine, record.Sample.Sessions)},
		}
	},
}

const serverRunsOut = "When requests are slow, the service takes every connection that PostgreSQL has. Its other replicas, other services and your own psql are then refused."

func followedRequests(t *trial, w evidence.Wave) ruling {
	text := fmt.Sprintf("With %d %s requests waiting, the service used or asked for %d connections, past the %d of limit_within.", w.Sent, t.Named(w.Request), w.Asked(), t.LimitWithin)
	if w.HeldBack > 0 {
		text += fmt.Sprintf(" The relay held %d of them back, to leave the server some.", w.HeldBack)
	}
	if w.TurnedAway > 0 {
		text += fmt.Sprintf(" PostgreSQL refused %d.", w.TurnedAway)
	}
	return faulty(w.Whole(), []int{w.Request}, text+" The drill cannot tell whether there is a limit above that. If there is, set limit_within to it.", serverRunsOut)
}

// overBudget needs only a lower bound on the pool's size.
func overBudget(t *trial, size int, seen string) (ruling, bool) {
	d, replicas := t.Database, max(1, t.Database.Replicas)
	if d.Pooled && d.GivenMax == 0 || t.Allowed() == 0 || size*replicas <= t.Allowed() {
		return ruling{}, false
	} else if d.Pooled {
		return notTested("%s. They lead to a pooler such as PgBouncer, so they do not count against max_connections. Check the pooler's own limits.", seen), true
	}
	allows := fmt.Sprintf("max_connections is %d, of which %d are reserved", cmp.Or(d.GivenMax, d.MaxConnections), d.Reserved)
	if d.GivenMax == 0 && d.OwnLimit == t.Allowed() {
		allows = fmt.Sprintf("this user may have %d", d.OwnLimit)
	}
	return faulty(record.Span{}, nil, fmt.Sprintf("%s. With %s that is %d, but %s.", seen, counted(replicas, "replica"), size*replicas, allows),
		fmt.Sprintf("When all are busy, PostgreSQL refuses some of them. Each replica's share is at most %d, and less if a deployment starts new ones before it stops the old.", t.Allowed()/replicas)), true
}

// shownBySlowCalls can only find the fault. A pool that its calls did not fill may be of any size.
func shownBySlowCalls(r round) ruling {
	if !r.Pool.Seen() || r.Database.Pooled {
		return notTested(needsRelay)
	}
	// Other programs may share the database, so only the largest is counted.
	own := stats.Quantile(stats.Each(r.Sampled(r.During()), func(s record.Sample) int { return slices.Max(append([]int{0}, s.Programs...)) }), 0.9)
	seen := fmt.Sprintf("%s, the service had %s in the database", r.inFlight(), counted(own, "session"))
	_, follow := r.SessionsFollowCalls()
	switch {
	case r.ServerFull(r.During()) && 2*own >= r.Database.MaxConnections:
		return faulty(r.During(), r.Callers, fmt.Sprintf("%s, and PostgreSQL had none left: its max_connections is %d.", seen, r.Database.MaxConnections), serverRunsOut)
	case follow && !r.Capped && own > r.LimitWithin:
		return faulty(r.During(), r.Callers, fmt.Sprintf("%s. It opened more as the calls rose, past the %d of limit_within.", seen, r.LimitWithin), serverRunsOut)
	}
	if ruled, over := overBudget(&trial{Evidence: r.Evidence}, own, seen); over {
		ruled.during, ruled.requests = r.During(), r.Callers
		return ruled
	}
	return notTested(needsRelay)
}
