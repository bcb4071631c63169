schema: 1
name: streaming
title: A streamed answer keeps its connection
question: >-
  A new route streams a language model's answer for 4 s, and keeps its database connection until the last word.
  It gets 5 questions a second, and the pool has 10 connections. What happens to the 50 customers a second
  who only read an order?
choices:
  - Nearly all of them fail
  - Nothing, because the database has almost no work
  - About one in ten fails
answer: >-
  Nearly all of them fail. 5 questions a second for 4 s each need 20 connections, so the streams take all 10,
  and the reads wait behind more questions. The fix gives the connection back before the stream, limits the
  streams, and takes a connection again to save the answer.
duration: 11s

settings:
  # HikariCP's defaults.
  order.pool.size: 10
  order.pool.acquire_timeout: 30s
  # Only the pool and the limit on streams decide.
  order.shipping.permits: 0
  order.explanation.streams: 40
  shipping.explanation.words: 20
  shipping.explanation.interval: 200ms

load:
  - {name: reads, request: read, rate: 50, deadline: 1s}
  - {name: questions, request: explanation, rate: 5, deadline: 10s}
  - {name: rush, request: explanation, rate: 15, deadline: 10s, from: 6500ms}

windows:
  - {name: usual, from: 4500ms, to: 6500ms}
  - {name: rush, from: 9s, to: 11s}

watch: [order.db, order.streams]
show:
  - {figure: postgres.active, label: connections running a statement}

variants:
  - name: held
    role: broken
    title: The stream keeps its connection
    settings: {order.explanation.mode: held}
  - name: larger-pool
    role: tempting
    title: A pool of 30 connections, not 10
    settings: {order.explanation.mode: held, order.pool.size: 30}
  - name: short-deadline
    role: tempting
    title: A deadline of 1 s for the stream
    settings: {order.explanation.mode: held, order.explanation.deadline: 1s}
  - name: released
    role: fixed
    title: Read, release, stream behind a limit, then write
    settings: {order.explanation.mode: released}

diff:
  - broken: order/internal/broken/explain_held.go
    fixed: order/internal/explain/explain_released.go
    broken_lines: ["DB.Use(", "Find(", "THE FLAW", "Save(", "})"]
    fixed_lines: ["DB.Use(", "Find(", "})", "Model.Stream(", "DB.Use(", "Save(", "})"]
code: [streaming]
chart: "reads: requests"

claims:
  - text: While streams keep their connections, at most 10% of reads succeed
    measure: held.reads.goodput
    per: held.reads.offered
    at_most: 0.1
  - text: While streams keep their connections, on average at least 90% of the pool is in use
    measure: held.order.db.mean_in_use
    per: held.order.db.limit
    at_least: 0.9
  - text: Meanwhile, on average at most 2 connections run a statement
    measure: held.postgres.active
    at_most: 2
  - text: With a pool three times as large, at least 90% of reads succeed at 5 questions a second
    measure: larger-pool.reads.goodput
    per: larger-pool.reads.offered
    at_least: 0.9
  - text: With the larger pool, at most 10% of reads succeed at 20 questions a second
    measure: larger-pool.reads.goodput@rush
    per: larger-pool.reads.offered@rush
    at_most: 0.1
  - text: With a deadline of 1 s, at least 90% of reads succeed
    measure: short-deadline.reads.goodput
    per: short-deadline.reads.offered
    at_least: 0.9
  - text: With a deadline of 1 s, no question gets a whole answer
    measure: short-deadline.questions.goodput
    per: short-deadline.questions.offered
    at_most: 0
  - text: With the fix, at least 80% of the questions get a whole answer
    measure: released.questions.goodput
    per: released.questions.offered
    at_least: 0.8
  - text: With the fix, at least 95% of reads succeed at 20 questions a second
    measure: released.reads.goodput@rush
    per: released.reads.offered@rush
    at_least: 0.95
  - text: With the fix, on average at most 20% of the pool is in use at 20 questions a second
    measure: released.order.db.mean_in_use@rush
    per: released.order.db.limit@rush
    at_most: 0.2
  - text: With the fix, the limit on streams refuses at least 5 of the 20 questions a second
    measure: released.order.streams.rejected@rush
    at_least: 5
