schema: 1
name: migration-lock
title: A migration waits for a lock
question: >-
  A report reads the orders table for 7 s. Meanwhile a migration adds a column, which needs a few
  milliseconds of work. The migration must wait for the report. What happens to customers who only read an
  order?
choices:
  - They wait too, and nearly all of them fail
  - Nothing, because one reader never blocks another
  - They wait for a few milliseconds, when the report ends
answer: >-
  Nearly all of them fail. The migration waits for an exclusive lock, and every later query on the table
  waits behind the migration. Those queries keep their connections, so the pool runs out. With lock_timeout
  the migration leaves the queue after 50 ms, and tries again later.
duration: 12s

settings:
  payment.latency: 20ms

load:
  - {name: reads, request: read, rate: 100, deadline: 2s}
  - {name: checkout, request: checkout, rate: 20, deadline: 2s}

faults:
  # pg_sleep stands for the work of a slow query.
  - {at: 1s, name: report, sql: "SELECT count(*), pg_sleep(7) FROM orders"}

windows:
  - {name: waiting, from: 4s, to: 7500ms}
  - {name: report-only, from: 1s, to: 2500ms}
  - {name: afterwards, from: 10s, to: 12s}

watch: [order.db]
inspect: [locks]
show:
  - {figure: postgres.lock_waits, label: connections waiting for a lock}
  - {figure: migration.attempts, label: "migration: attempts in all"}
  - {figure: migration.elapsed_ms, label: "migration: time in all"}

variants:
  - name: no-timeout
    role: broken
    title: The migration waits as long as it must
    faults:
      - {at: 2500ms, name: migration, sql: ALTER TABLE orders ADD COLUMN note text}
  - name: larger-pool
    role: tempting
    title: A pool of 96 connections, not 32
    settings: {order.pool.size: 96}
    faults:
      - {at: 2500ms, name: migration, sql: ALTER TABLE orders ADD COLUMN note text}
  - name: lock-timeout
    role: fixed
    title: The migration waits 50 ms, and tries again
    faults:
      - {at: 2500ms, name: migration, sql: ALTER TABLE orders ADD COLUMN note text, lock_timeout: 50ms, retry_every: 1s}

code: [locktimeout]
code_lines: ["pgx.BeginFunc(", "SET LOCAL lock_timeout", "return err", "}", "tx.Exec(ctx, sql)", "return err", "})"]
chart: "reads: requests"

claims:
  - text: While the report runs alone, at least 90% of reads succeed
    measure: no-timeout.reads.goodput@report-only
    per: no-timeout.reads.offered@report-only
    at_least: 0.9
  - text: While the migration waits with no timeout, at most 5% of reads succeed
    measure: no-timeout.reads.goodput
    per: no-timeout.reads.offered
    at_most: 0.05
  - text: With no timeout, on average at least 80% of the pool's connections are waiting for a lock
    measure: no-timeout.postgres.lock_waits
    per: no-timeout.order.db.limit
    at_least: 0.8
  - text: With a pool three times as large, still at most 5% of reads succeed
    measure: larger-pool.reads.goodput
    per: larger-pool.reads.offered
    at_most: 0.05
  - text: With the larger pool, at least twice as many connections wait for a lock
    measure: larger-pool.postgres.lock_waits
    per: no-timeout.postgres.lock_waits
    at_least: 2
  - text: With lock_timeout, at least 95% of reads and checkouts succeed while the report runs
    measure: [lock-timeout.reads.goodput, lock-timeout.checkout.goodput]
    per: [lock-timeout.reads.offered, lock-timeout.checkout.offered]
    at_least: 0.95
  - text: With lock_timeout, the migration needs at least 3 attempts
    measure: lock-timeout.migration.attempts
    at_least: 3
  - text: With lock_timeout, the migration finishes and commits
    measure: lock-timeout.migration.finished
    at_least: 1
