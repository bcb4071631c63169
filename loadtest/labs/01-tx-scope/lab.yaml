schema: 1
name: tx-scope
title: A payment call inside a transaction
question: >-
  Checkout calls payment inside a database transaction. The pool has 10 connections, and payment takes 200
  ms. Of 100 checkouts a second, how many succeed? What happens to reads, which never call payment?
choices:
  - About half succeed, and reads take seconds
  - All succeed, and reads stay fast
  - About half succeed, and reads stay fast
answer: >-
  About 50 checkouts succeed each second, because each one holds one of the 10 connections for 200 ms. Reads
  wait for a connection in the same queue, so they take seconds.
duration: 12s

settings:
  payment.latency: 200ms
  order.pool.size: 10
  # Everything is patient, as HikariCP is by default: nothing is shed, so the queue shows.
  order.pool.acquire_timeout: 30s
  order.request.deadline: 30s
  order.payment.timeout: 30s
  # Roomy enough that the pool is the only scarce thing.
  order.payment.permits: 200

load:
  - {name: checkout, request: checkout, rate: 100, deadline: 30s}
  - {name: reads, request: read, rate: 25, deadline: 30s}

faults:
  - {at: 7s, set: {payment.latency: 600ms}}

windows:
  - {name: steady, from: 2s, to: 7s}
  - {name: slower, from: 8s, to: 12s}

watch: [order.db]

variants:
  - name: one-tx
    role: broken
    title: Call payment inside the transaction
    settings: {order.checkout.mode: one_tx}
  - name: bigger-pool
    role: tempting
    title: The same code with 32 connections
    settings: {order.checkout.mode: one_tx, order.pool.size: 32}
  - name: split-tx
    role: fixed
    title: Call payment between two short transactions
    settings: {order.checkout.mode: split_tx}

diff:
  - broken: order/internal/broken/checkout_one_tx.go
    fixed: order/internal/checkout/checkout_split_tx.go
    broken_lines: ["DB.Tx(", "Reserve(", "THE FLAW", "Settle(", "})"]
    fixed_lines: ["DB.Tx(", "Reserve(", "return err", "})", "Charge(", "Release()", "Record("]

code: [shorttx]
chart: "checkout: requests"

claims:
  - text: With two short transactions, at least 1.8 times as many checkouts succeed as with one transaction
    measure: split-tx.checkout.goodput
    per: one-tx.checkout.goodput
    at_least: 1.8
  - text: With one transaction, a connection is held at least 20 times as long as with two short ones
    measure: one-tx.order.db.hold_ms
    per: split-tx.order.db.hold_ms
    at_least: 20
  - text: With one transaction, the p99 of reads is at least 10 times as high as with two short ones
    measure: one-tx.reads.p99_ms
    per: split-tx.reads.p99_ms
    at_least: 10
  - text: With 32 connections, at least 90% of checkouts succeed while payment takes 200 ms
    measure: bigger-pool.checkout.goodput
    per: bigger-pool.checkout.offered
    at_least: 0.9
  - text: With 32 connections, at most 70% of checkouts succeed after payment slows to 600 ms
    measure: bigger-pool.checkout.goodput@slower
    per: bigger-pool.checkout.offered@slower
    at_most: 0.7
  - text: With two short transactions, at least 90% of checkouts succeed after payment slows to 600 ms
    measure: split-tx.checkout.goodput@slower
    per: split-tx.checkout.offered@slower
    at_least: 0.9

full:
  duration: 40s
  faults:
    - {at: 25s, set: {payment.latency: 600ms}}
  windows:
    - {name: steady, from: 5s, to: 25s}
    - {name: slower, from: 28s, to: 40s}
play:
  sliders:
    - {label: Connections, setting: order.pool.size, from: 1, to: 80}
    - {label: Payment takes, setting: payment.latency, from: 10ms, to: 1s}
    - {label: Checkouts a second, stream: checkout, from: 10, to: 200}
  challenge:
    text: Make all 100 checkouts a second succeed with 10 connections.
    goodput: {checkout: 98}
    with: {order.pool.size: 10, payment.latency: 200ms, checkout: 100}
