schema: 1
name: stale-connections
title: The first requests after a quiet period
question: >-
  The database server closes any connection that is idle for 2 s. The pool keeps 8 idle connections, and
  does not check them before use. After 3 s with no traffic, 24 users arrive together. How many requests
  fail?
choices:
  - About 8, one for each idle connection
  - Only the first request
  - None, because the pool reconnects
answer: >-
  About 8 requests fail: one for each connection that the server has closed. If the pool keeps more idle
  connections, more requests fail.
note: >-
  The times are scaled down. A real server, proxy or firewall closes an idle connection after minutes. With
  --full, the server closes it after 20 s.
duration: 6s

settings:
  order.fault.db_idle_timeout: 2s
  order.fault.db_latency: 25ms # so that the first requests overlap
  order.pool.skip_validation: true
  order.reconcile.enabled: false # its queries would find the dead connections first
  order.pool.acquire_timeout: 1500ms

load:
  - {name: after, request: read, vus: 24, think: 500ms, from: 4s, deadline: 2s}
  - {name: before, request: read, rate: 20, until: 1s, deadline: 2s}

windows:
  - {name: morning, from: 4s, to: 6s}
  - {name: first-second, from: 4s, to: 5s} # in one second, a rate is also a count
  - {name: quiet, from: 1s, to: 3900ms}
  - {name: waking, from: 3500ms, to: 5s}

watch: [order.db]
show:
  - {figure: order.connections_opened, label: connections opened /s}
  - {figure: order.pings, label: pings /s}

variants:
  - {name: stale, role: broken, title: Use idle connections without a check}
  - {name: more-idle, role: tempting, title: Keep 24 idle connections, settings: {order.pool.min_idle: 24}}
  - name: lifetime
    role: fixed
    title: Replace each connection after 1 s
    settings: {order.pool.lifetime: 1s, order.pool.lifetime_jitter: 200ms}
  - {name: validation, role: fixed, title: Check an idle connection before use, settings: {order.pool.skip_validation: false}}

code: [freshconnections]
code_lines: ["func Retire(", "MaxConnLifetime =", "MaxConnLifetimeJitter =", "}"]
chart: "after: requests"

claims:
  - text: With 8 unchecked idle connections, 0.75 to 1.75 requests get a 503 for each of them in the first second
    measure: stale.after.shed@first-second
    per: stale.setting.order.pool.min_idle
    at_least: 0.75
    at_most: 1.75
  - text: With 24 unchecked idle connections, 0.75 to 1.5 requests get a 503 for each of them in the first second
    measure: more-idle.after.shed@first-second
    per: more-idle.setting.order.pool.min_idle
    at_least: 0.75
    at_most: 1.5
  - text: With a lifetime of 1 s, no request fails or gets a 503
    measure: [lifetime.after.shed, lifetime.after.failed]
    at_most: 0
  - text: With a lifetime of 1 s, at least 36 requests succeed each second
    measure: lifetime.after.goodput
    at_least: 36
  - text: With a lifetime of 1 s, the pool opens at least 1.5 connections a second while there is no traffic
    measure: lifetime.order.connections_opened@quiet
    at_least: 1.5
  - text: With a check before use, no request fails or gets a 503
    measure: [validation.after.shed, validation.after.failed]
    at_most: 0
  - text: With a check before use, at least 36 requests succeed each second
    measure: validation.after.goodput
    at_least: 36
  - text: With a check before use, the pool sends at least 4 pings a second when the users arrive
    measure: validation.order.pings@waking
    at_least: 4

full:
  note: The server closes a connection that has been idle for 20 s.
  duration: 27s
  settings: {order.fault.db_idle_timeout: 20s}
  load:
    - {name: after, request: read, vus: 24, think: 500ms, from: 25s, deadline: 2s}
    - {name: before, request: read, rate: 20, until: 1s, deadline: 2s}
  windows:
    - {name: morning, from: 25s, to: 27s}
    - {name: first-second, from: 25s, to: 26s}
    - {name: quiet, from: 2s, to: 24s}
    - {name: waking, from: 24500ms, to: 26s}
