schema: 1
name: pool-deadlock
title: A request takes a second connection
question: >-
  Checkout holds one database connection for its transaction, and takes a second one from the same pool to
  look up prices. The pool has 10 connections, and 30 customers arrive together. How much slower does
  checkout get?
choices:
  - It stops completely
  - About half as fast
  - About a third as fast
answer: >-
  Checkout stops completely. Ten checkouts hold one connection each. All ten wait for a second connection,
  and none is free.
duration: 7s

settings:
  order.fault.db_latency: 20ms
  order.pool.size: 10
  order.pool.min_idle: 40
  order.pool.acquire_timeout: 30s
  order.pool.leak_threshold: 1500ms
  order.request.deadline: 30s
  order.payment.permits: 0

load:
  - {name: checkout, request: checkout, vus: 30, think: 100ms, deadline: 30s}
  - {name: rush, request: checkout, vus: 70, think: 100ms, from: 3500ms, deadline: 30s}

windows:
  - {name: steady, from: 1500ms, to: 3500ms}
  - {name: rush, from: 5s, to: 7s}

watch: [order.db]
show:
  - {figure: postgres.idle_in_transaction, label: connections idle in a transaction}
inspect: [leaks]

variants:
  - {name: two, role: broken, title: Look up prices on a second connection, settings: {order.checkout.mode: second_connection}}
  - name: bigger-pool
    role: tempting
    title: The same code with 40 connections
    settings: {order.checkout.mode: second_connection, order.pool.size: 40}
  - {name: one, role: fixed, title: Look up prices on the transaction's connection, settings: {order.checkout.mode: split_tx}}

diff:
  - broken: order/internal/broken/checkout_second_connection.go
    fixed: order/internal/checkout/checkout_split_tx.go
    broken_lines: ["DB.Tx(", "THE FLAW", "DB.Use(", "Price("]
    fixed_lines: ["DB.Tx(", "Reserve(", "return err", "})"]

code: [oneconnection]
chart: "checkout + rush: requests"

claims:
  - text: When each checkout needs two connections, no checkout succeeds
    measure: two.checkout.goodput
    at_most: 0
  - text: When each checkout needs two connections, every connection of the pool is idle in a transaction
    measure: two.postgres.idle_in_transaction
    per: two.order.db.limit
    at_least: 1
  - text: When each checkout needs two connections, there is a leak report for every connection of the pool
    measure: two.inspect.leak_reports
    per: two.order.db.limit
    at_least: 1
  - text: With 40 connections and 30 customers, at least 30 checkouts succeed each second
    measure: bigger-pool.checkout.goodput
    at_least: 30
  - text: With 40 connections and 100 customers, no checkout succeeds
    measure: [bigger-pool.checkout.goodput@rush, bigger-pool.rush.goodput@rush]
    at_most: 0
  - text: When each checkout needs one connection, a pool of 10 completes at least 30 checkouts a second for 100 customers
    measure: [one.checkout.goodput@rush, one.rush.goodput@rush]
    at_least: 30
  - text: When each checkout needs one connection, there are no leak reports
    measure: one.inspect.leak_reports
    at_most: 0
