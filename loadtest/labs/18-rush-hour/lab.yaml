schema: 1
name: rush-hour
title: A load test with 400 users, then 800
question: >-
  In a load test, three users in four buy something, with a 3 s pause between requests. Payment can finish
  100 checkouts a second. We compare 32 worker threads, goroutines with no limit, and goroutines with
  bulkheads (a limit on calls to each service). Which does best with 400 users, and which with 800?
choices:
  - With 400, both goroutine versions; with 800, only the one with bulkheads
  - Goroutines with no limit, in both tests
  - With 400, both goroutine versions; with 800, the 32 worker threads
answer: >-
  With 400 users, goroutines do best, with or without bulkheads. With 800 users, payment gets more calls
  than it can finish. Only the version with bulkheads still completes about 100 checkouts a second. It
  refuses almost half of the checkouts with a 503.
note: >-
  In the short run, each number of users lasts under 10 s. With --full, users are added over 30 s and then
  stay for 2 minutes.
duration: 17s

settings:
  payment.latency: 500ms
  payment.slots: 50
  order.request.deadline: 30s
  order.workers.wait: 30s
  order.workers.queue_limit: 0
  order.payment.permits: 0
  order.payment.breaker.enabled: false

load:
  - {name: checkout, request: checkout, vus: 300, think: 3s, ramp: 3500ms, deadline: 5s}
  - {name: reads, request: read, vus: 100, think: 3s, ramp: 3500ms, deadline: 5s}
  - {name: more-checkout, request: checkout, vus: 300, think: 3s, from: 9s, ramp: 3s, deadline: 5s}
  - {name: more-reads, request: read, vus: 100, think: 3s, from: 9s, ramp: 3s, deadline: 5s}

windows:
  - {name: "400", from: 5s, to: 9s}
  - {name: "800", from: 13s, to: 17s}

watch: [order.workers, payment.capacity]

variants:
  - {name: workers, role: broken, title: A pool of 32 workers, settings: {order.workers.limit: 32}}
  - name: open-loop
    role: broken
    title: The same pool, with users who do not wait for answers
    settings: {order.workers.limit: 32}
    client: {loop: open}
  - {name: goroutines, role: tempting, title: A goroutine for each request}
  - {name: bulkheads, role: fixed, title: Goroutines and bulkheads, settings: {order.payment.permits: 50}}

code: [bulkhead]
code_lines: ["func (b *Bulkhead) Do(", "AcquirePermitWithMaxWait(", "return err", "}", "ReleasePermit()", "WithTimeout(", "defer cancel()", "return call(ctx)", "}"]
chart: "checkout + more-checkout: requests"

claims:
  - text: With 400 users, goroutines complete at least 1.2 times as many checkouts as the worker pool
    measure: goroutines.checkout.goodput
    per: workers.checkout.goodput
    at_least: 1.2
  - text: With 400 users, bulkheads complete at least 85% as many checkouts as goroutines alone
    measure: bulkheads.checkout.goodput
    per: goroutines.checkout.goodput
    at_least: 0.85
  - text: With 800 users, goroutines alone complete at most 30% of the checkouts that payment can finish
    measure: [goroutines.checkout.goodput@800, goroutines.more-checkout.goodput@800]
    per: goroutines.payment.capacity.ceiling@800
    at_most: 0.3
  - text: With 800 users, the worker pool completes at most 70% of the checkouts that payment can finish
    measure: [workers.checkout.goodput@800, workers.more-checkout.goodput@800]
    per: workers.payment.capacity.ceiling@800
    at_most: 0.7
  - text: With 800 users, bulkheads complete at least 90% of the checkouts that payment can finish
    measure: [bulkheads.checkout.goodput@800, bulkheads.more-checkout.goodput@800]
    per: bulkheads.payment.capacity.ceiling@800
    at_least: 0.9
  - text: With 800 users and bulkheads, 35% to 53% of checkouts get a 503
    measure: [bulkheads.checkout.shed@800, bulkheads.more-checkout.shed@800]
    per: [bulkheads.checkout.offered@800, bulkheads.more-checkout.offered@800]
    at_least: 0.35
    at_most: 0.53
  - text: With 800 users and bulkheads, the p95 of accepted checkouts is at most 800 ms
    measure: bulkheads.checkout.p95_ms@800
    at_most: 800
  - text: With 800 users, the p99 of checkouts is at least 1.4 times as high with goroutines alone as with bulkheads
    measure: goroutines.checkout.p99_ms@800
    per: bulkheads.checkout.p99_ms@800
    at_least: 1.4
  - text: With 800 users and bulkheads, at most 1 checkout fails or stays pending for every 100 that succeed
    measure: [bulkheads.checkout.failed@800, bulkheads.checkout.pending@800, bulkheads.more-checkout.failed@800, bulkheads.more-checkout.pending@800]
    per: [bulkheads.checkout.goodput@800, bulkheads.more-checkout.goodput@800]
    at_most: 0.01
  - text: With 800 users and bulkheads, at least 99% of reads succeed
    measure: [bulkheads.reads.goodput@800, bulkheads.more-reads.goodput@800]
    per: [bulkheads.reads.offered@800, bulkheads.more-reads.offered@800]
    at_least: 0.99
  - text: With the worker pool, 400 users who wait for answers send at most 75% as many checkouts as users who do not wait
    measure: workers.checkout.offered
    per: open-loop.checkout.offered
    at_most: 0.75
  - text: With the worker pool, the p95 of checkouts is at least 1.4 times as high when the 400 users do not wait for answers
    measure: open-loop.checkout.p95_ms
    per: workers.checkout.p95_ms
    at_least: 1.4

full:
  note: For each number of users, the users are added over 30 s and then stay for 2 minutes.
  duration: 5m
  load:
    - {name: checkout, request: checkout, vus: 300, think: 3s, ramp: 30s, deadline: 5s}
    - {name: reads, request: read, vus: 100, think: 3s, ramp: 30s, deadline: 5s}
    - {name: more-checkout, request: checkout, vus: 300, think: 3s, from: 150s, ramp: 30s, deadline: 5s}
    - {name: more-reads, request: read, vus: 100, think: 3s, from: 150s, ramp: 30s, deadline: 5s}
  windows:
    - {name: "400", from: 30s, to: 150s}
    - {name: "800", from: 180s, to: 5m}
play:
  sliders:
    - {label: Workers, setting: order.workers.limit, from: 8, to: 400}
    - {label: Permits for payment, setting: order.payment.permits, from: 1, to: 200}
    - {label: Slots at the provider, setting: payment.slots, from: 10, to: 150}
  challenge:
    text: With 800 users and 64 workers, complete 45 checkouts and 30 reads a second in each half of the crowd.
    goodput: {checkout: 45, more-checkout: 45, reads: 30, more-reads: 30}
    with: {order.workers.limit: 64, payment.slots: 50}
    window: "800"
