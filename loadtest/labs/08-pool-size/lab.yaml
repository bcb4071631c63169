schema: 1
name: pool-size
title: How large should the pool be?
question: >-
  80 customers buy the same product again and again. Each round trip to the database takes 8 ms. We grow the
  connection pool from 2 to 64. At which size does the number of successful checkouts stop rising, and what
  rises instead?
choices:
  - At about 8 connections; then waits for a lock rise
  - At about 32 connections; then CPU use rises
  - It keeps rising up to 64 connections
answer: >-
  It stops rising at about 8 connections. The extra connections only wait for the lock on the product's row.
  So statements take longer, and the slowest checkouts get slower.
duration: 5.5s

settings:
  order.fault.db_latency: 8ms
  payment.latency: 0s
  order.pool.min_idle: 64
  order.pool.acquire_timeout: 30s
  order.pool.statement_timeout: 30s
  order.request.deadline: 30s
  order.payment.permits: 0

load:
  - {name: checkout, request: hot_checkout, vus: 80, think: 100ms, ramp: 1s, deadline: 30s}

windows:
  - {name: steady, from: 2s, to: 5.5s}

watch: [order.db]
show:
  - {figure: postgres.active, label: active connections}
  - {figure: postgres.idle_in_transaction, label: connections idle in a transaction}
  - {figure: postgres.lock_waits, label: connections waiting for a lock}
  - {figure: postgres.statement_ms, label: "mean statement time, ms"}
  - {figure: postgres.block_read_ms, label: "time reading from disk, ms/s"}

sweep:
  setting: order.pool.size
  guide: {label: cores × 2 + spindles, per_core: 2, plus: 1}

variants:
  - {name: pool-2, role: broken, title: 2 connections, settings: {order.pool.size: 2}}
  - {name: pool-4, role: broken, title: 4 connections, settings: {order.pool.size: 4}}
  - {name: pool-8, role: fixed, title: 8 connections, settings: {order.pool.size: 8}}
  - {name: pool-16, role: fixed, title: 16 connections, settings: {order.pool.size: 16}}
  - {name: pool-32, role: tempting, title: 32 connections, settings: {order.pool.size: 32}}
  - {name: pool-48, role: tempting, title: 48 connections, settings: {order.pool.size: 48}}
  - {name: pool-64, role: tempting, title: 64 connections, settings: {order.pool.size: 64}}

code: [poolsize]
code_lines: ["func Set(", "MaxConns =", "MinConns =", "}"]
chart: curve

claims:
  - text: With 2 connections, at most half as many checkouts succeed as with 16
    measure: pool-2.checkout.goodput
    per: pool-16.checkout.goodput
    at_most: 0.5
  - text: The knee, the pool size after which more connections stop helping, is 8 or 16
    measure: knee.setting.order.pool.size
    at_least: 8
    at_most: 16
  - text: With 8 connections, at least 80% as many checkouts succeed as with 64
    measure: pool-8.checkout.goodput
    per: pool-64.checkout.goodput
    at_least: 0.8
  - text: With 16 connections, at least 90% as many checkouts succeed as with 64
    measure: pool-16.checkout.goodput
    per: pool-64.checkout.goodput
    at_least: 0.9
  - text: With 64 connections, at least 3 times as many of them wait for a lock as with 16
    measure: pool-64.postgres.lock_waits
    per: pool-16.postgres.lock_waits
    at_least: 3
  - text: With 64 connections, the mean statement takes at least 3 times as long as with 16
    measure: pool-64.postgres.statement_ms
    per: pool-16.postgres.statement_ms
    at_least: 3

full:
  duration: 30s
  windows:
    - {name: steady, from: 5s, to: 30s}
