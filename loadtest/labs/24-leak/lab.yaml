schema: 1
name: leak
title: An error path keeps its connection
question: >-
  When a charge fails, checkout returns early and does not release its database connection. The pool has 10
  connections, and 20 checkouts arrive each second. Payment fails for one second, and is then well again.
  When does the shop recover?
choices:
  - Not until it is restarted
  - As soon as payment is well again
  - After a few seconds, when the pool takes its connections back
answer: >-
  Not until it is restarted. Each failed charge loses one connection, so ten of them empty the pool. A pool
  never takes back a connection that it has lent. Reads fail too, although they never call payment.
duration: 12s

settings:
  payment.latency: 20ms
  order.pool.size: 10
  order.pool.leak_threshold: 2s

load:
  - {name: checkout, request: checkout, rate: 20, deadline: 2s}
  - {name: reads, request: read, rate: 40, deadline: 2s}

faults:
  - {at: 2s, for: 1s, set: {payment.error_rate: 1}}
  - {at: 8s, for: 1s, set: {payment.error_rate: 1}}

windows:
  - {name: after-one, from: 4500ms, to: 7500ms}
  - {name: before, from: 1s, to: 2s}
  - {name: after-two, from: 10s, to: 12s}

watch: [order.db]
inspect: [leaks]
show:
  - {figure: order.db.mean_in_use, label: connections that the pool has lent}
  - {figure: postgres.active, label: connections running a statement}

variants:
  - name: no-release
    role: broken
    title: One path does not release its connection
    settings: {order.checkout.mode: no_release}
  - name: larger-pool
    role: tempting
    title: The same code with 30 connections
    settings: {order.checkout.mode: no_release, order.pool.size: 30}
  - name: scoped
    role: fixed
    title: A connection is lent for one function
    settings: {order.checkout.mode: split_tx}

diff:
  - broken: order/internal/broken/checkout_no_release.go
    fixed: order/internal/checkout/checkout_split_tx.go
    broken_lines: ["Pool.Acquire(", "store.Pending", "THE FLAW", "}", "conn.Release()"]
    fixed_lines: ["DB.Tx(", "Reserve(", "return err", "})", "Record("]

code: [scopedrelease]
chart: "checkout + reads: requests"

claims:
  - text: Before payment fails, at least 90% of checkouts succeed with the leaking code
    measure: no-release.checkout.goodput@before
    per: no-release.checkout.offered@before
    at_least: 0.9
  - text: With the leak, no checkout or read succeeds after payment is well again
    measure: [no-release.checkout.goodput, no-release.reads.goodput, no-release.checkout.goodput@after-two, no-release.reads.goodput@after-two]
    at_most: 0
  - text: With the leak, at most 5% of the lent connections are running a statement
    measure: no-release.postgres.active
    per: no-release.order.db.mean_in_use
    at_most: 0.05
  - text: With the leak, there is a leak report for every connection of the pool
    measure: no-release.inspect.leak_reports
    per: no-release.order.db.limit
    at_least: 1
  - text: With 30 connections, at least 90% of requests succeed after the first burst of errors
    measure: [larger-pool.checkout.goodput, larger-pool.reads.goodput]
    per: [larger-pool.checkout.offered, larger-pool.reads.offered]
    at_least: 0.9
  - text: With 30 connections, no request succeeds after the second burst
    measure: [larger-pool.checkout.goodput@after-two, larger-pool.reads.goodput@after-two]
    at_most: 0
  - text: With a scoped release, at least 95% of requests succeed after the second burst
    measure: [scoped.checkout.goodput@after-two, scoped.reads.goodput@after-two]
    per: [scoped.checkout.offered@after-two, scoped.reads.offered@after-two]
    at_least: 0.95
  - text: With a scoped release, there are no leak reports
    measure: scoped.inspect.leak_reports
    at_most: 0
