schema: 1
name: two-pools
title: A thread pool in front of a connection pool
question: >-
  2,000 requests are in progress, and each needs one of 32 database connections for 200 ms. How many wait
  for a connection when the server has 200 worker threads? How many wait with a goroutine for each request?
  Which version finishes more requests?
choices:
  - 168 with workers and 1,968 with goroutines; both finish the same number
  - 168 with workers and none with goroutines; goroutines finish more
  - 1,968 in both versions; workers finish more
answer: >-
  About 168 wait for a connection with 200 workers, and about 1,968 with goroutines. Both versions finish
  160 requests a second, because both have only 32 connections.
duration: 7s

settings:
  order.fault.db_latency: 200ms
  order.pool.size: 32
  order.pool.min_idle: 64
  order.pool.acquire_timeout: 60s
  order.request.deadline: 60s
  order.workers.wait: 60s
  order.workers.queue_limit: 0
  order.reconcile.enabled: false # its two background jobs would wait for a connection too

load:
  - {name: reads, request: read, vus: 2000, think: 10ms, ramp: 1500ms, deadline: 60s}

windows:
  - {name: steady, from: 3s, to: 7s}

watch: [order.workers, order.db]
show:
  - {figure: order.workers.mean_waiting, label: waiting for a worker}
  - {figure: order.db.mean_waiting, label: waiting for a connection}

variants:
  - {name: workers, role: broken, title: 200 workers, settings: {order.workers.limit: 200}}
  - {name: goroutines, role: tempting, title: A goroutine for each request}
  - name: wider-pool
    role: fixed
    title: 200 workers and 64 connections
    settings: {order.workers.limit: 200, order.pool.size: 64}

code: [twopools]
code_lines: ["const (", "workers ", "connections =", ")", "func SetPool(", "MaxConns", "}"]
chart: order.db

claims:
  - text: With 200 workers, 160 to 170 requests wait for a connection, on average
    measure: workers.order.db.mean_waiting
    at_least: 160
    at_most: 170
  - text: With a goroutine for each request, 1,930 to 1,970 requests wait for a connection, on average
    measure: goroutines.order.db.mean_waiting
    at_least: 1930
    at_most: 1970
  - text: With goroutines, the number of successful reads is within 10% of the number with 200 workers
    measure: goroutines.reads.goodput
    per: workers.reads.goodput
    at_least: 0.9
    at_most: 1.1
  - text: With 64 connections, at least 1.75 times as many reads succeed as with 32
    measure: wider-pool.reads.goodput
    per: workers.reads.goodput
    at_least: 1.75

full:
  duration: 45s
  windows:
    - {name: steady, from: 15s, to: 45s}
play:
  sliders:
    - {label: Workers, setting: order.workers.limit, from: 10, to: 2000}
    - {label: Connections, setting: order.pool.size, from: 1, to: 128}
    - {label: A query takes, setting: order.fault.db_latency, from: 50ms, to: 500ms}
  challenge:
    text: Serve 400 reads a second with 100 workers.
    goodput: {reads: 400}
    with: {order.workers.limit: 100, order.fault.db_latency: 200ms}
