package drill

import "time"

// Unless a case says otherwise, the Node and Python shops have a pool of 10, a limit of 20 and a timeout of 1 s,
// and Spring has 10, 24 and 3 s. To show that there is no limit, rate × timeout must pass the drill's 50 calls.

const (
	msec, sec = time.Millisecond, time.Second

	everyCheck = usualChecks + " call_in_transaction connection_held no_recovery"
	// queued is a Node shop of other sizes, with a short queue before its limit.
	queued = "pool=6 limit=14 waiting=20 timeout=1800 "
	// Spring and Django are sent less, to spare the machine.
	gently = "buy=15 last=5"
	login  = "login: [{method: POST, url: SHOP/login, save: {token: token}}]"
)

// firstCauses has each of the plain faults alone, in each stack.
var firstCauses = []drillCase{
	{"spring_sound", springShop{send: gently}, want{holds: everyCheck, limit: 24, timeout: 3 * sec}},
	{"spring_sound_limit_of_pool", springShop{set: "pool=15 limit=15 timeout=6s", send: "buy=10 last=5"}, want{holds: usualChecks, limit: 15, timeout: 6 * sec}},
	{"spring_in_transaction", springShop{set: "in-transaction", send: gently}, want{finds: "call_in_transaction", cannotTell: "connection_held", says: "INSERT INTO order_events", live: true}},
	{"spring_holds_connection", springShop{set: "open-in-view", send: gently}, want{finds: "connection_held", says: "open-session-in-view"}},
	{"spring_no_limit", springShop{set: "no-bulkhead", send: "buy=30 last=5"}, want{finds: "no_limit", cannotTell: "workers_exhausted"}},
	{"spring_no_timeout", springShop{set: "no-timeout", send: gently}, want{finds: "no_timeout", limit: 24}},
	{"spring_retries", springShop{set: "blind-retries", send: gently}, want{finds: "retry_amplification", says: "made 3 attempts"}},
	{"spring_few_workers", springShop{set: "platform-threads workers=18", send: gently}, want{finds: "workers_exhausted"}},
	// What @Transactional and Spring's defaults give. The requests that wait for a connection soon occupy Tomcat's 200 threads.
	{
		"spring_nothing_configured",
		springShop{set: "in-transaction no-bulkhead no-timeout platform-threads long-pool-wait open-in-view", send: "buy=20 last=5"},
		want{finds: "call_in_transaction no_timeout", has: "no_limit workers_exhausted connection_held"},
	},

	{"node_sound", shop{run: node}, want{holds: everyCheck, limit: 20, timeout: sec}},
	{"node_sound_with_queue", shop{run: node, set: queued, send: "buy=20 last=5"}, want{holds: everyCheck, limit: 14, timeout: 1800 * msec}},
	{"node_sound_short_timeout", shop{run: node, set: "pool=20 limit=7 waiting=20 timeout=400"}, want{holds: usualChecks, limit: 7, timeout: 400 * msec}},
	{"node_in_transaction", shop{run: node, set: queued + "in_transaction", send: "buy=20 last=5"}, want{finds: "call_in_transaction", has: "connection_held"}},
	{"node_holds_connection", shop{run: node, set: queued + "holds_connection", send: "buy=20 last=5"}, want{finds: "connection_held"}},
	{"node_no_limit", shop{run: node, set: queued + "limit=Infinity"}, want{finds: "no_limit"}},
	{"node_no_timeout", shop{run: node, set: queued + "timeout=0", send: "buy=20 last=5"}, want{finds: "no_timeout", limit: 14}},
	{"node_retries", shop{run: node, set: queued + "attempts=4 backoff=50", send: "buy=20 last=5"}, want{finds: "retry_amplification", says: "made 4 attempts"}},
	{"node_few_workers", shop{run: node, set: queued + "workers=10", send: "buy=20 last=5"}, want{finds: "workers_exhausted"}},

	{"fastapi_sound", shop{run: fastAPI}, want{holds: everyCheck, limit: 20, timeout: sec}},
	{"fastapi_in_transaction", shop{run: fastAPI, set: "in_transaction"}, want{finds: "call_in_transaction", has: "connection_held", says: "SELECT orders", live: true}},
	{"fastapi_threads_sound", shop{run: fastAPIThreads}, want{holds: everyCheck, limit: 20, timeout: sec}},
	{"fastapi_threads_no_limit", shop{run: fastAPIThreads, set: "limit=0 timeout=3000", send: "buy=25 last=5"}, want{finds: "workers_exhausted", has: "no_limit"}},
}

var recoveries = []drillCase{
	{"node_leaks_permit", shop{run: node, set: "leaks_permit=1"}, want{finds: "no_recovery", never: "held back|Raise the rate"}},
	{"node_leaks_connection", shop{run: node, set: "leaks_connection=1"}, want{finds: "no_recovery", says: "though it does not call", never: "held back|Raise the rate"}},
	{"spring_leaks_connection", springShop{set: "leak", send: gently}, want{finds: "no_recovery", never: "Raise the rate"}},
	{"node_leaks_permit_slowly", shop{run: node, set: "leaks_permit=30"}, want{finds: "no_recovery"}},

	// Each breaker is Resilience4j's default, which stays open for 60 s.
	{"node_breaker_opens_on_hang", shop{run: node, set: "breaker=100 limit=40 timeout=700", send: "buy=80 last=5"}, want{holds: usualChecks, limit: 40, timeout: 700 * msec}},
	{"node_breaker_opens_on_errors", shop{run: node, set: "breaker=100 timeout=3000"}, want{holds: everyCheck, limit: 20, timeout: 3 * sec}},
	{"node_breaker_stops_retries", shop{run: node, set: "breaker=100 attempts=3 backoff=100"}, want{holds: usualChecks, says: "held back", limit: 20}},
	// At this rate, the breaker has its 100 calls only after more than 12 s.
	{"node_breaker_opens_late", shop{run: node, set: "breaker=100 attempts=2 limit=3 timeout=3000", send: "buy=2 last=5"}, want{holds: "retry_amplification", limit: 3, slow: true}},
	{"node_breaker_and_leak", shop{run: node, set: "breaker=100 timeout=3000 leaks_permit=1"}, want{finds: "no_recovery"}},

	{"node_crashes", shop{run: node, set: "crashes"}, want{finds: "crash", says: "still down"}},
	{"node_crashes_supervised", shop{run: supervised(node), set: "crashes"}, want{finds: "crash", says: "a 500.*answered again"}},
	{"node_crashes_in_cluster", shop{run: node, set: "crashes processes=2 limit=10"}, want{finds: "crash"}},
	{"node_crashes_behind_nginx", shop{run: node, set: "crashes processes=2 limit=10", nginx: true}, want{finds: "crash"}},
	{"node_sound_behind_nginx", shop{run: node, nginx: true}, want{holds: everyCheck, limit: 20}},
	{"node_sound_in_cluster", shop{run: node, set: "processes=2 limit=10"}, want{holds: usualChecks, limit: 20}},
	{"fastapi_crashes_in_worker", shop{run: fastAPIWorkers, set: "crashes limit=10"}, want{finds: "crash"}},
	{"fastapi_sound_in_workers", shop{run: fastAPIWorkers, set: "limit=5"}, want{holds: "crash no_timeout retry_amplification"}},
	{"node_killed_in_hang", shop{run: supervised(node), set: "timeout=0 killed_after=4800"}, want{finds: "crash", has: "no_timeout", never: "hung up (on .*)?after"}},
	{
		"node_killed_in_hang_in_cluster",
		shop{run: node, set: "timeout=0 killed_after=4800 processes=2 limit=10"},
		want{finds: "crash", has: "no_timeout", never: "hung up (on .*)?after"},
	},
}

// rejections are of the drill's own requests, for reasons that have nothing to do with the dependency.
var rejections = []drillCase{
	{"node_token_expires", shop{run: node, set: "attempts=5 token_lasts=25000"}, want{inconclusive: true, has: "retry_amplification", says: "401"}},
	{"node_token_renewed", shop{run: node, set: "attempts=5 token_lasts=15000", file: login}, want{finds: "retry_amplification", says: "made 5 attempts"}},
	{"node_token_renewed_sound", shop{run: node, set: "token_lasts=15000", file: login}, want{holds: everyCheck, limit: 20, timeout: sec}},
	{"node_over_quota", shop{run: node, set: "quota=350", noDatabase: true}, want{inconclusive: true, says: "429"}},
	{"node_over_quota_with_headers", shop{run: node, set: "quota=350 quota_headers", noDatabase: true}, want{inconclusive: true, says: "429"}},
}

// eachCall has faults that only one request, one call or one kind of failure shows.
var eachCall = []drillCase{
	{
		"node_refund_no_timeout",
		shop{run: node, set: "no_timeout_on=/refunds", send: "buy=40 refund=3 last=5"},
		want{finds: "no_timeout", says: `POST /refunds of "refund"`, never: `waited on the call POST /charges`},
	},
	{"node_refund_sound", shop{run: node, send: "buy=40 refund=3 last=5"}, want{holds: usualChecks, limit: 20, timeout: sec}},
	{"node_second_call_no_timeout", shop{run: node, set: "no_timeout_on=/receipts", send: "buy-with-receipt=40 last=5"}, want{finds: "no_timeout", says: "POST /receipts"}},
	{"node_second_call_sound", shop{run: node, send: "buy-with-receipt=40 last=5"}, want{holds: usualChecks, limit: 20, timeout: sec}},
	{"node_long_timeout", shop{run: node, set: "timeout=20000"}, want{finds: "no_timeout", says: "had not hung up by then", never: "cannot recover|breaker"}},
	{"node_long_timeout_allowed", shop{run: node, set: "timeout=20000", file: "timeout_within: 25s"}, want{holds: usualChecks, timeout: 20 * sec, slow: true}},

	{"node_page_retries", shop{run: node, set: "attempts=5 limit=8", send: "statement=12 last=5"}, want{finds: "retry_amplification", says: "made 5 attempts"}},
	{"node_page_sound", shop{run: node, set: "limit=8", send: "statement=12 last=5"}, want{holds: usualChecks, limit: 8, timeout: sec}},
	{"node_retries_503", shop{run: node, set: "attempts=3 retry_only=503"}, want{finds: "retry_amplification", says: "After a 503.*made 3 attempts"}},
	{"node_retries_429", shop{run: node, set: "attempts=3 retry_only=429"}, want{finds: "retry_amplification", says: "After a 429.*made 3 attempts"}},
	{"node_retries_drop", shop{run: node, set: "attempts=3 retry_only=drop"}, want{finds: "retry_amplification", says: "After a dropped connection.*made 3 attempts"}},
	{"node_retry_budget", shop{run: node, set: "attempts=3 backoff=50 retry_budget=0.1"}, want{holds: everyCheck, says: `at most 1\.[012] attempts`}},
	{"fastapi_retries_with_backoff", shop{run: fastAPI, set: "attempts=4"}, want{finds: "retry_amplification", says: `made 4 attempts.*still about 4 attempts`}},

	{"node_polls_in_background", shop{run: node, set: "polls_every=300"}, want{holds: everyCheck, says: `"last" answered in`}},
	{"node_polls_beside_slow_read", shop{run: node, set: "polls_every=300", send: "buy=40 report=5"}, want{holds: usualChecks, says: `"report" answered in`, never: "/status", limit: 20}},
	{"node_reconciles_in_background", shop{run: node, set: "reconciles_every=500"}, want{holds: usualChecks, limit: 20}},
}

var limits = []drillCase{
	{"node_endless_queue", shop{run: node, set: "waiting=Infinity"}, want{finds: "unbounded_queue", limit: 20}},
	{"fastapi_endless_queue", shop{run: fastAPI, set: "limit=10 waits_for_limit", send: "buy=30 last=5"}, want{finds: "unbounded_queue", limit: 10}},
	{"node_calls_later", shop{run: node, set: "limit=8", send: "buy-later=40 last=5"}, want{cannotTell: "no_limit unbounded_queue", says: `fell \d+ behind`, never: "service retries"}},
	{"node_leaves_calls_open", shop{run: node, set: "leaves_call_open"}, want{finds: "no_limit", cannotTell: "no_timeout", says: "left them open.*levelled off at 20,"}},
	{"node_limit_out_of_reach", shop{run: node, set: "limit=200 timeout=2000"}, want{finds: "no_limit", says: "cannot tell whether there is a limit above"}},
	{"node_high_limit", shop{run: node, set: "limit=100 timeout=4000"}, want{holds: usualChecks, limit: 100}},
	{"node_rate_too_low", shop{run: node, set: "limit=Infinity", send: "buy=10 last=5"}, want{inconclusive: true, has: "no_limit", says: `Raise the rate of "buy"`}},

	{"fastapi_five_connections_sound", shop{run: fastAPI, set: "limit=5 connections=5", send: "buy=20 last=5"}, want{holds: usualChecks, limit: 5}},
	// httpx has a timeout on the wait for a connection, but begins it again whenever one comes free.
	{
		"fastapi_five_connections",
		shop{run: fastAPI, set: "limit=0 connections=5", send: "buy=15 last=5"},
		want{finds: "unbounded_queue", limit: 5, never: "no worker is left"},
	},
	{
		"fastapi_threads_five_connections",
		shop{run: fastAPIThreads, set: "limit=0 connections=5", send: "buy=20 last=5"},
		want{finds: "workers_exhausted", has: "unbounded_queue", never: "With 5 calls in flight no worker is left"},
	},
	{"fastapi_blocks_loop", shop{run: fastAPI, set: "blocks_loop", send: "buy=15 last=10"}, want{finds: "workers_exhausted", says: "event loop"}},
	{"node_health_apart", shop{run: node, set: "health_apart"}, want{cannotTell: "workers_exhausted", says: "another port"}},
	{"node_health_apart_few_workers", shop{run: node, set: "health_apart workers=16 timeout=2000"}, want{finds: "workers_exhausted"}},
}

var databases = []drillCase{
	{"spring_calls_before_sql", springShop{set: "charge-first", send: gently}, want{finds: "connection_held", has: "call_in_transaction", says: "@Transactional"}},
	{"node_other_role", shop{run: node, stranger: true}, want{holds: everyCheck}},
	{"node_other_role_in_transaction", shop{run: node, set: "in_transaction", stranger: true}, want{finds: "call_in_transaction", has: "connection_held"}},

	{"django_sound", shop{run: django, set: "limit=8", send: gently}, want{holds: usualChecks + " call_in_transaction connection_held", limit: 8, never: "names another"}},
	{"django_holds_connection", shop{run: django, set: "limit=8 holds_connection", send: gently}, want{finds: "connection_held", holds: "no_limit", never: "names another"}},
	{"django_sound_at_low_rate", shop{run: django, set: "limit=2 timeout=8000", send: "buy=1 last=1"}, want{holds: "call_in_transaction connection_held", never: "names another"}},
	{"django_nothing_configured", shop{run: djangoSync, set: "holds_connection timeout=0 limit=0", send: "buy=8 last=5"}, want{finds: "no_timeout workers_exhausted", has: "no_limit connection_held"}},
	{"django_atomic_requests", shop{run: django, set: "limit=8 in_transaction", send: gently}, want{finds: "call_in_transaction", has: "connection_held"}},

	{"node_no_database", shop{run: node, noDatabase: true}, want{holds: usualChecks, cannotTell: "call_in_transaction connection_held"}},
	{
		"node_no_database_in_transaction",
		shop{run: node, set: "in_transaction", noDatabase: true},
		want{inconclusive: true, cannotTell: "call_in_transaction connection_held", says: "add database"},
	},
	{
		"node_no_database_health_queries",
		shop{run: node, set: "in_transaction health_queries", noDatabase: true},
		want{finds: "workers_exhausted", cannotTell: "call_in_transaction connection_held", says: "full pool", never: "no worker is left"},
	},
	{"node_health_queries_sound", shop{run: node, set: "health_queries"}, want{holds: everyCheck}},
	{"node_health_queries_holds_connection", shop{run: node, set: "holds_connection health_queries"}, want{finds: "connection_held"}},

	// The limit is smaller than the pool, so the pool never runs out. HikariCP opens all of it at the start.
	{"node_holds_behind_limit", shop{run: node, set: "holds_connection pool=30 limit=15"}, want{finds: "connection_held"}},
	{"node_sound_behind_limit", shop{run: node, set: "pool=30 limit=15"}, want{holds: usualChecks}},
	{"spring_holds_behind_limit", springShop{set: "open-in-view pool=20 limit=8", send: gently}, want{cannotTell: "connection_held", says: "may hold a connection"}},

	{"node_pgbouncer_sound", shop{run: node, pgBouncer: 5}, want{holds: usualChecks + " call_in_transaction", limit: 20}},
	{"node_pgbouncer_in_transaction", shop{run: node, set: "in_transaction", pgBouncer: 5}, want{finds: "call_in_transaction", has: "connection_held"}},
	{"node_pgbouncer_holds_connection", shop{run: node, set: "holds_connection", pgBouncer: 5}, want{inconclusive: true, cannotTell: "connection_held", says: "PgBouncer hides which"}},
}

// chosenRates leave the rates to the drill.
var chosenRates = []drillCase{
	{"node_no_rate_sound", shop{run: node, send: "buy last"}, want{holds: everyCheck, limit: 20, timeout: sec}},
	{"node_no_rate_short_timeout_sound", shop{run: node, set: "timeout=400", send: "buy last"}, want{holds: usualChecks, limit: 20, timeout: 400 * msec}},
	{"node_no_rate_short_timeout_no_limit", shop{run: node, set: "timeout=400 limit=Infinity", send: "buy last"}, want{finds: "no_limit"}},
	{"node_five_seconds_sound", shop{run: node, send: "buy-with-advice last"}, want{holds: usualChecks, limit: 20, timeout: sec, slow: true}},
	{"node_five_seconds_in_transaction", shop{run: node, set: "in_transaction", send: "buy-with-advice last"}, want{finds: "call_in_transaction", has: "connection_held"}},
	{"fastapi_hashes_sound", shop{run: fastAPIThreads, set: "limit=4 timeout=5000", send: "sign-up last"}, want{holds: "crash no_timeout retry_amplification call_in_transaction"}},
	{
		"fastapi_hashes_unguarded",
		shop{run: fastAPIThreads, set: "limit=0 timeout=0", send: "sign-up last"},
		want{finds: "no_timeout workers_exhausted", has: "no_limit"},
	},
}

var largerFiles = []drillCase{
	{"node_two_dependencies_sound", shop{run: node, send: "buy=40 ship=40 last=5"}, want{holds: everyCheck + " shipping/no_limit shipping/no_timeout shipping/no_recovery"}},
	{
		"node_two_dependencies_one_unguarded",
		shop{run: node, set: "only=shipping limit=Infinity timeout=0", send: "buy=40 ship=20 last=5"},
		want{finds: "shipping/no_limit shipping/no_timeout", holds: everyCheck},
	},
	{
		"node_ten_requests",
		shop{run: node, send: "buy1 buy2 buy3 refund1 refund2 buy-with-receipt last1 last2 last3 last4"},
		want{holds: "crash no_limit no_timeout retry_amplification workers_exhausted", limit: 20, slow: true},
	},
}
