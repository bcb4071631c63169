schema: 1
name: lock-io
title: A lock is held during a remote call
question: >-
  A session cache holds its lock while it loads a missing session from the auth service, which takes 100 ms.
  Each second, 20 new customers arrive who are not in the cache. What happens to regular customers, whose
  sessions are in the cache?
choices:
  - They wait for seconds
  - They stay fast, because they never call auth
  - They wait about 100 ms
answer: >-
  Regular customers wait for seconds. Reading the cache needs the same lock, so they wait in one queue with
  all the new customers. That queue keeps growing, because the lock allows only 10 calls to auth a second.
note: >-
  In the short run, auth takes 100 ms and new customers send 200 requests a second. With --full, it takes 50
  ms and they send 400.
duration: 6s

settings:
  auth.fault.db_latency: 100ms
  auth.pool.min_idle: 32
  auth.pool.acquire_timeout: 30s
  order.auth.permits: 0
  order.sessions.ttl: 1m
  order.request.deadline: 30s

load:
  - {name: newcomers, request: signed_read, rate: 200, per_session: 10, deadline: 10s}
  - {name: regulars, request: signed_read, rate: 20, deadline: 10s}

windows:
  - {name: steady, from: 3s, to: 6s}

watch: [order.sessions, order.auth]
show:
  - {figure: order.auth.calls, label: calls to auth /s}
  - {figure: inspect.mutex_waits, label: mutex waits over 10 ms}
  - {figure: inspect.network_waits, label: network waits over 10 ms}
  - {figure: order.threads, label: OS threads}
inspect: [blocked]

variants:
  - {name: locked, role: broken, title: Hold the lock during the call, settings: {order.sessions.mode: locked}}
  - {name: narrow, role: tempting, title: Call auth without the lock, settings: {order.sessions.mode: narrow}}
  - name: single-flight
    role: fixed
    title: Share one call for each token (single flight)
    settings: {order.sessions.mode: single_flight}

diff:
  - broken: order/internal/broken/lookup_locked.go
    fixed: order/internal/sessions/lookup_single_flight.go
    broken_lines: ["mu.Lock()", "Admit(", "Release()", "Cached(", "return session", "}", "THE FLAW"]
    fixed_lines: ["Cached(", "return session", "}", "DoChan(", "select", "<-flight", "return result"]

code: [flightcache]
chart: "regulars: latency"

claims:
  - text: With the lock held during the call, at most 60% of the new customers' requests succeed
    measure: locked.newcomers.goodput
    per: locked.newcomers.offered
    at_most: 0.6
  - text: With the lock held during the call, a regular customer's median request takes at least 50 times as long as with single flight
    measure: locked.regulars.p50_ms
    per: single-flight.regulars.p50_ms
    at_least: 50
  - text: When every request calls auth without the lock, auth gets at least 6 times as many calls as with single flight
    measure: narrow.order.auth.calls
    per: single-flight.order.auth.calls
    at_least: 6
  - text: With single flight, auth gets at most 11 calls for every 100 requests from new customers
    measure: single-flight.order.auth.calls
    per: single-flight.newcomers.offered
    at_most: 0.11
  - text: With single flight, at least 95% of the new customers' requests succeed
    measure: single-flight.newcomers.goodput
    per: single-flight.newcomers.offered
    at_least: 0.95
  - text: With the lock held during the call, the trace shows at least 100 mutex waits of over 10 ms
    measure: locked.inspect.mutex_waits
    at_least: 100
  - text: With single flight, the trace shows at most 2% as many long mutex waits as with the lock held
    measure: single-flight.inspect.mutex_waits
    per: locked.inspect.mutex_waits
    at_most: 0.02
  - text: With single flight, the trace still shows at least 10 network waits of over 10 ms
    measure: single-flight.inspect.network_waits
    at_least: 10

full:
  note: Auth takes 50 ms, and new customers send 400 requests a second.
  duration: 15s
  settings: {auth.fault.db_latency: 50ms}
  load:
    - {name: newcomers, request: signed_read, rate: 400, per_session: 10, deadline: 10s}
    - {name: regulars, request: signed_read, rate: 20, deadline: 10s}
  windows:
    - {name: steady, from: 5s, to: 15s}
