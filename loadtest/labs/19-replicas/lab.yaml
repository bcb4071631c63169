schema: 1
name: replicas
title: From one replica to three
question: >-
  The payment provider can work on 40 calls at once, so our order service has a limit of 40 payment calls.
  Under heavy load, you scale the order service to three replicas and change nothing else. How many calls
  does payment get at once?
choices:
  - At least 120
  - Still 40, because that is the limit
  - About 13
answer: >-
  At least 120, because each replica has its own limit of 40. Connection pools multiply in the same way.
  Three pools of 32 want 96 of PostgreSQL's 100 connections, which leaves too few for other services.
duration: 18s

settings:
  payment.slots: 40
  payment.latency: 500ms
  order.payment.breaker.enabled: false
  auth.pool.min_idle: 2
  tools.pool.min_idle: 2

load:
  - {name: checkout, request: checkout, rate: 120, deadline: 2s, from: 3s, until: 11s}
  - {name: sessions, request: introspect, rate: 80, deadline: 2s, from: 12s}

faults:
  # Each pool fills to its size, as it does after any burst, and as HikariCP's does from the start.
  - {at: 0s, set: {order.pool.min_idle: 32}}
  # Auth now needs twenty connections.
  - {at: 11s, set: {auth.fault.db_latency: 250ms}}

windows:
  - {name: rush, from: 6s, to: 11s}
  - {name: later, from: 14s, to: 18s}

watch: [order.payment, payment.capacity, auth.db]
show:
  - {figure: payment.workers.peak_in_use, label: calls at payment}
  - {figure: postgres.connections, label: order's database connections}
  - {figure: [order.connections_refused, auth.connections_refused], label: connections refused /s}

variants:
  - name: tripled
    role: broken
    title: Three replicas, each with the limits meant for one
    replicas: 3
    max_connections: 100
  - name: raised
    role: tempting
    title: More connections and a longer timeout
    replicas: 3
    max_connections: 200
    settings: {order.payment.timeout: 1800ms}
  - name: divided
    role: fixed
    title: Three replicas, with the limits divided among them
    replicas: 3
    max_connections: 100
    settings: {order.pool.size: 20, order.payment.permits: 13}

code: [replicashare]
code_lines: ["const (", "replicas = 3", "connections = 60", "40 / replicas", "timeout =", ")"]
chart: payment.capacity

claims:
  - text: With unchanged limits, payment has at least 2.9 times as many calls as it can work on at once
    measure: tripled.payment.workers.peak_in_use
    per: tripled.payment.capacity.limit
    at_least: 2.9
  - text: With unchanged limits, successful checkouts are at most a third of what payment can finish
    measure: tripled.checkout.goodput
    per: tripled.payment.capacity.ceiling
    at_most: 0.33
  - text: With unchanged limits, PostgreSQL refuses at least one of auth's connections each second
    measure: tripled.auth.connections_refused@later
    at_least: 1
  - text: With unchanged limits, at most half of the requests to auth succeed
    measure: tripled.sessions.goodput@later
    per: tripled.sessions.offered@later
    at_most: 0.5
  - text: With more connections and a longer timeout, the median checkout takes at least twice as long as with divided limits
    measure: raised.checkout.p50_ms
    per: divided.checkout.p50_ms
    at_least: 2
  - text: With divided limits, payment never has more than 40 calls at once
    measure: divided.payment.workers.peak_in_use
    at_most: 40
  - text: With divided limits, successful checkouts are at least 85% of what payment can finish
    measure: divided.checkout.goodput
    per: divided.payment.capacity.ceiling
    at_least: 0.85
  - text: With divided limits, PostgreSQL refuses no connection from order or auth while auth is busy
    measure: [divided.order.connections_refused@later, divided.auth.connections_refused@later]
    at_most: 0
  - text: With divided limits, at least 95% of the requests to auth succeed
    measure: divided.sessions.goodput@later
    per: divided.sessions.offered@later
    at_least: 0.95
