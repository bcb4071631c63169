package drill

import "slices"

// With a relay the database's trial is the first, and its server has max_connections=100. Unless a case says otherwise,
// a shop has a pool of 10, and waits 1 s for a connection. The FastAPI shops wait 0.5 s.
// Only Go and Node give up on a statement that is under way.

const (
	databaseChecks = "crash unbounded_pool no_database_timeout pool_deadlock health_needs_database"
	// whileStatementsHang leaves out no_database_timeout, which is then a note and no finding.
	whileStatementsHang = "crash unbounded_pool pool_deadlock health_needs_database"
	paymentChecks       = " payment/no_limit payment/no_timeout payment/retry_amplification payment/call_in_transaction"

	// hardened is a Node shop that is sound at its database too, which node-postgres by default is not.
	hardened = "pool_wait=1000 query_timeout=1000 error_listeners "
	// notes are requests that need only the database.
	notes = "note=20 last=10"
	// briefly is for a service that never recovers.
	briefly = "recover_within: 20s"
)

var (
	pooledFastAPI        = python("uvicorn pooled_async:app --no-access-log --port=")
	pooledFastAPIWorkers = python("uvicorn pooled_async:app --no-access-log --workers=2 --port=")
	pooledFastAPIThreads = python("uvicorn pooled_threads:app --no-access-log --port=")
)

var databaseCases = slices.Concat(soundPools, largePools, databaseWaits, deadlocks, healthRoutes, databaseRecoveries)

var soundPools = []drillCase{
	{"db_go_sound", shop{run: goShop, relay: true}, want{holds: databaseChecks + " no_recovery" + paymentChecks, pool: 10}},
	{"db_node_sound", shop{run: node, set: hardened, relay: true}, want{holds: databaseChecks + " no_recovery" + paymentChecks, pool: 10}},
	{"db_fastapi_sound", shop{run: pooledFastAPI, relay: true}, want{holds: whileStatementsHang + paymentChecks, pool: 10}},
	{"db_spring_sound", springShop{send: gently, relay: true}, want{holds: whileStatementsHang + paymentChecks, pool: 10}},
	{"db_order_sound", order{rate: highRate, relay: true}, want{holds: databaseChecks}},

	// An N+1 query is never a finding. node-postgres sends no ping, so its round trips are its statements.
	{
		"db_node_n_plus_one",
		shop{run: node, set: hardened, send: "last-ten=10 note=10 last=10", relay: true, alone: true},
		want{holds: databaseChecks, pool: 10, roundTrips: map[string]int{"last-ten": 11, "note": 4, "last": 1}},
	},
	{"db_go_n_plus_one", shop{run: goShop, set: "pool=6", send: "last-ten=10 note=10", relay: true, alone: true}, want{holds: databaseChecks, pool: 6}},

	{"db_node_cluster", shop{run: node, set: hardened + "processes=2 pool=6", send: notes, relay: true, alone: true}, want{holds: databaseChecks, pool: 12}},
	// The workers do not share the requests evenly, so one pool may be full while the other is not.
	{"db_fastapi_workers", shop{run: pooledFastAPIWorkers, set: "pool=5", send: notes, relay: true, alone: true}, want{holds: "crash unbounded_pool health_needs_database"}},
	{"db_go_tls", shop{run: goShop, send: notes, relay: true, alone: true, tls: true}, want{holds: databaseChecks, pool: 10}},
	{"db_node_pgbouncer", shop{run: node, set: hardened, send: notes, relay: true, alone: true, pgBouncer: 5}, want{holds: "crash no_database_timeout health_needs_database"}},
}

var largePools = []drillCase{
	{"db_go_no_max_open", shop{run: goShop, set: "pool=0 deadline=3s", send: "note=30 last=10", relay: true, alone: true}, want{finds: "unbounded_pool"}},
	// With no limit, every request may have a statement under way, and those hang.
	{
		"db_fastapi_endless_overflow",
		shop{run: pooledFastAPI, set: "overflow=-1", send: "note=25 last=15", relay: true, alone: true},
		want{finds: "unbounded_pool", has: "no_database_timeout"},
	},
	{
		"db_fastapi_null_pool",
		shop{run: pooledFastAPI, set: "null_pool", send: "last=35", relay: true, alone: true},
		want{finds: "unbounded_pool", holds: "no_database_timeout"}, // each request connects, with a timeout
	},
	{"db_fastapi_bounded_overflow", shop{run: pooledFastAPI, set: "pool=5 overflow=10", send: notes, relay: true, alone: true}, want{holds: whileStatementsHang, pool: 15}},

	{"db_go_many_replicas", shop{run: goShop, send: notes, file: "replicas: 12", relay: true, alone: true}, want{finds: "unbounded_pool", pool: 10, says: "120"}},
	{"db_spring_many_replicas", springShop{set: "pool=20", send: "last=20", file: "replicas: 6", relay: true, alone: true}, want{finds: "unbounded_pool", pool: 20, says: "120"}},
	{"db_go_replicas_fit", shop{run: goShop, send: notes, file: "replicas: 12\nmax_connections: 200", relay: true, alone: true}, want{holds: databaseChecks, pool: 10}},
	{"db_node_replicas_fit", shop{run: node, set: hardened, send: notes, file: "replicas: 4", relay: true, alone: true}, want{holds: databaseChecks, pool: 10}},

	// With no relay, a slow call shows it: 40 a second for 3 s is more than the server allows.
	{
		"db_go_no_max_open_no_relay",
		shop{run: goShop, set: "pool=0 limit=0 timeout=3s holds_connection", ownServer: true},
		want{finds: "database/unbounded_pool", has: "connection_held no_limit", never: "runs out with"},
	},
	{
		"db_fastapi_endless_overflow_no_relay",
		shop{run: pooledFastAPI, set: "overflow=-1 limit=0 timeout=3000 in_transaction", ownServer: true},
		want{finds: "database/unbounded_pool call_in_transaction", has: "connection_held no_limit", never: "runs out with"},
	},
}

var databaseWaits = []drillCase{
	{"db_go_no_deadline", shop{run: goShop, set: "deadline=0", send: notes, relay: true, alone: true}, want{finds: "no_database_timeout", pool: 10}},
	{"db_node_no_pool_wait", shop{run: node, set: "error_listeners", send: notes, relay: true, alone: true}, want{finds: "no_database_timeout", pool: 10}},
	// 30 s is the default of both SQLAlchemy and HikariCP.
	{"db_fastapi_long_pool_wait", shop{run: pooledFastAPI, set: "pool_wait=30000", send: notes, relay: true, alone: true, tls: true}, want{finds: "no_database_timeout", pool: 10}},
	{"db_spring_long_pool_wait", springShop{set: "long-pool-wait", send: "last=20", relay: true, alone: true}, want{finds: "no_database_timeout", pool: 10}},
	{"db_node_statements_hang", shop{run: node, set: hardened + "query_timeout=0", send: notes, relay: true, alone: true}, want{holds: whileStatementsHang, pool: 10}},
	{"db_spring_socket_timeout", springShop{set: "socket_timeout=2", send: "last=20", relay: true, alone: true}, want{holds: databaseChecks, pool: 10}},
}

var deadlocks = []drillCase{
	{"db_order_second_connection", order{rate: 2 * productRate, relay: true, settings: settings{"order.checkout.mode": "second_connection"}}, want{finds: "pool_deadlock"}},
	{"db_spring_requires_new", springShop{set: "pool-deadlock", send: gently, relay: true}, want{finds: "pool_deadlock", live: true}},
	{
		"db_spring_requires_new_long_wait",
		springShop{set: "pool-deadlock long-pool-wait", send: gently, file: briefly, relay: true},
		want{finds: "pool_deadlock", has: "no_database_timeout no_recovery"},
	},
	{"db_go_query_in_rows", shop{run: goShop, set: "second_connection", send: "last-ten=10 last=10", relay: true, alone: true}, want{finds: "pool_deadlock"}},
	{
		"db_go_query_beside_transaction",
		shop{run: goShop, set: "second_connection deadline=0", send: notes, file: briefly, relay: true, alone: true},
		want{finds: "pool_deadlock", has: "no_database_timeout no_recovery"},
	},
	{
		"db_node_query_beside_transaction",
		shop{run: node, set: "error_listeners second_connection", send: notes, file: briefly, relay: true, alone: true},
		want{finds: "pool_deadlock", has: "no_database_timeout no_recovery"},
	},
	{"db_fastapi_second_session", shop{run: pooledFastAPI, set: "second_connection pool_wait=3000", send: notes, relay: true, alone: true}, want{finds: "pool_deadlock"}},
	{"db_fastapi_threads_second_session", shop{run: pooledFastAPIThreads, set: "second_connection", send: notes, relay: true, alone: true}, want{finds: "pool_deadlock"}},

	// These use two connections for a request, and never wait for one while they have the other.
	{"db_go_side_by_side", shop{run: goShop, send: "last-and-first=20", relay: true, alone: true}, want{holds: databaseChecks, pool: 10}},
	{"db_node_side_by_side", shop{run: node, set: hardened, send: "last-and-first=20", relay: true, alone: true}, want{holds: databaseChecks, pool: 10}},
	{"db_fastapi_threads_sessions_in_turn", shop{run: pooledFastAPIThreads, send: notes, relay: true, alone: true}, want{holds: whileStatementsHang, pool: 10}},
}

var healthRoutes = []drillCase{
	{"db_go_health_pings", shop{run: goShop, set: "health_queries", send: notes, relay: true, alone: true}, want{finds: "health_needs_database"}},
	{"db_fastapi_health_queries", shop{run: pooledFastAPI, set: "health_queries", send: notes, relay: true, alone: true}, want{finds: "health_needs_database"}},
	{"db_spring_actuator_health", springShop{send: "last=20", health: "/actuator/health", relay: true, alone: true}, want{finds: "health_needs_database"}},

	// Health needs only a worker. The requests that queue for one have no timeout.
	{
		"db_node_few_workers",
		shop{run: node, set: hardened + "workers=15", send: notes, relay: true, alone: true},
		want{finds: "workers_exhausted", has: "no_database_timeout", holds: "health_needs_database"},
	},
	{
		"db_fastapi_health_in_thread",
		shop{run: pooledFastAPIThreads, set: "health_in_thread pool_wait=3000", send: notes, relay: true, alone: true},
		want{finds: "workers_exhausted", has: "no_database_timeout", holds: "health_needs_database"},
	},
}

var databaseRecoveries = []drillCase{
	{"db_node_no_error_listeners", shop{run: node, set: "pool_wait=1000 query_timeout=1000", send: notes, file: briefly, relay: true, alone: true}, want{finds: "crash"}},
	{"db_go_one_connection", shop{run: goShop, set: "one_connection", send: "visit=10 last=20", file: briefly, relay: true, alone: true}, want{finds: "no_recovery"}},
	{"db_node_one_connection", shop{run: node, set: hardened + "one_connection", send: "visit=10 last=20", file: briefly, relay: true, alone: true}, want{finds: "no_recovery"}},

	// Its requests then wait for ever, and none fails.
	{
		"db_node_leaks_every_connection",
		shop{run: node, set: "error_listeners leaks_on_query_error=1", send: "note=30", file: briefly + "\ntimeout_within: 3s", relay: true, alone: true},
		want{finds: "no_recovery no_database_timeout", says: "got no answer"},
	},

	// Only a request that has a connection can lose it, so a failure to get one does not count towards the thirty.
	{"db_go_leaks_on_query_error", shop{run: goShop, set: "leaks_on_query_error=30", send: "last=40", file: briefly, relay: true, alone: true}, want{finds: "no_recovery"}},
	{"db_node_leaks_on_query_error", shop{run: node, set: hardened + "leaks_on_query_error=30", send: "note=40", file: briefly, relay: true, alone: true}, want{finds: "no_recovery"}},
	{"db_go_leaks_on_payment_error", shop{run: goShop, set: "pool=20 leaks_connection=30", file: briefly, relay: true}, want{finds: "payment/no_recovery"}},
	{"db_node_leaks_on_payment_error", shop{run: node, set: hardened + "pool=20 leaks_connection=30", file: briefly, relay: true}, want{finds: "payment/no_recovery"}},

	{"db_go_shrinks_when_idle", shop{run: goShop, set: "idle_for=1s", send: notes, relay: true, alone: true}, want{holds: databaseChecks + " no_recovery", pool: 10, live: true}},
	{"db_node_shrinks_when_idle", shop{run: node, set: hardened + "idle_for=500", send: notes, relay: true, alone: true}, want{holds: databaseChecks + " no_recovery", pool: 10}},
}
