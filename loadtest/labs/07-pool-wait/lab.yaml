schema: 1
name: pool-wait
title: A long wait for a database connection
question: >-
  A pool of 10 connections can serve 100 reads a second, and 200 arrive each second. A request waits up to
  30 s for a connection, but its client stops waiting after 2 s. After a few seconds of this, how many reads
  succeed?
choices:
  - None
  - 100 a second
  - All 200 a second, but more slowly
answer: >-
  None. The database still runs 100 queries a second, but each one is for a client that has already left. If
  a request waits at most 250 ms for a connection, nearly 100 succeed each second.
duration: 8s

settings:
  order.fault.db_latency: 100ms
  order.pool.size: 10
  order.pool.min_idle: 10
  order.request.deadline: 30s

load:
  - {name: reads, request: read, rate: 200, deadline: 2s}

windows:
  - {name: steady, from: 5s, to: 8s}

watch: [order.db]
show:
  - {figure: order.db.throughput, label: queries run /s}
  - {figure: order.connections_opened, label: connections opened /s}

variants:
  - name: patient
    role: broken
    title: Wait 30 s for a connection, as HikariCP does
    settings: {order.pool.acquire_timeout: 30s, order.request.ignore_disconnect: true}
  - name: cancel
    role: tempting
    title: Wait 30 s, and cancel when the client leaves
    settings: {order.pool.acquire_timeout: 30s, order.pool.interrupt_on_cancel: true}
  - {name: short-wait, role: fixed, title: Wait 250 ms for a connection, settings: {order.pool.acquire_timeout: 250ms}}

code: [acquiretimeout]
code_lines: ["func (l limit) TraceAcquireStart(", "WithTimeout(", "WithValue(", "}"]
chart: "reads: requests"

claims:
  - text: With a 30 s wait, successful reads are at most 5% of what the pool can serve
    measure: patient.reads.goodput
    per: patient.order.db.ceiling
    at_most: 0.05
  - text: With a 30 s wait, the database still runs at least 85% of the queries that the pool can serve
    measure: patient.order.db.throughput
    per: patient.order.db.ceiling
    at_least: 0.85
  - text: When requests are cancelled, successful reads are still at most 20% of what the pool can serve
    measure: cancel.reads.goodput
    per: cancel.order.db.ceiling
    at_most: 0.2
  - text: When requests are cancelled, the pool must open at least 4 new connections a second
    measure: cancel.order.connections_opened
    at_least: 4
  - text: With a 250 ms wait, successful reads are at least 90% of what the pool can serve
    measure: short-wait.reads.goodput
    per: short-wait.order.db.ceiling
    at_least: 0.9
  - text: With a 250 ms wait, the pool opens no new connections
    measure: short-wait.order.connections_opened
    at_most: 0

full:
  duration: 30s
  windows:
    - {name: steady, from: 10s, to: 30s}
play:
  sliders:
    - {label: Wait for a connection, setting: order.pool.acquire_timeout, from: 10ms, to: 4s}
    - {label: Connections, setting: order.pool.size, from: 1, to: 40}
    - {label: Reads a second, stream: reads, from: 20, to: 400}
  challenge:
    text: Answer 95 reads a second in time, of 400 that are offered, with 10 connections.
    goodput: {reads: 95}
    with: {order.pool.size: 10, reads: 400}
