schema: 1
name: workers
title: Slow payments and 200 worker threads
question: >-
  A server has 200 worker threads, and a payment call takes 2 s. Each second, 160 checkouts arrive. The CPU
  is mostly idle. How many checkouts succeed, and how long does /health take?
choices:
  - 100 a second succeed, and /health takes seconds
  - 100 a second succeed, and /health stays fast
  - All succeed, because the CPU is mostly idle
answer: >-
  100 checkouts succeed each second, because each one holds one of the 200 workers for 2 s. /health must
  also wait for a free worker, so it takes seconds.
note: >-
  In the short run, payment takes 2 s and 160 checkouts arrive each second. With --full, it takes 10 s and
  50 arrive.
duration: 8s

settings:
  payment.latency: 2s
  payment.slots: 220
  order.request.deadline: 5m
  order.workers.wait: 5m
  order.workers.queue_limit: 0
  order.executor.wait: 5m
  order.executor.queue_limit: 0
  order.payment.permits: 0
  order.payment.timeout: 5m

load:
  - {name: checkout, request: checkout, rate: 160, deadline: 60s}
  # Enough of them that one brief pause does not set their p95.
  - {name: health, request: health, rate: 30, deadline: 60s}
  - {name: summaries, request: summary, rate: 5, deadline: 60s}

windows:
  # The first 2 s wave of answers is over by then. A cold start bunches that one.
  - {name: steady, from: 4s, to: 8s}

watch: [order.workers, order.executor, payment.capacity]
show:
  - {figure: order.cpu, label: "order's CPU, cores"}
inspect: [goroutines]

variants:
  - {name: workers, role: broken, title: 200 workers, settings: {order.workers.limit: 200}}
  - {name: more, role: tempting, title: 400 workers, settings: {order.workers.limit: 400}}
  - name: hand-wait
    role: tempting
    title: Pass the work to a second pool, and wait
    settings: {order.workers.limit: 200, order.handoff.mode: wait, order.executor.limit: 200}
  - name: hand-off
    role: tempting
    title: Pass the work to a shared pool of 8, and do not wait
    settings: {order.workers.limit: 200, order.handoff.mode: detach, order.executor.limit: 8}
  - {name: goroutines, role: tempting, title: A goroutine for each request}
  - name: bulkhead
    role: fixed
    title: Goroutines, a limit on payment calls and a timeout
    settings: {order.payment.permits: 220, order.payment.timeout: 12s}

diff:
  - broken: order/internal/handoff/handoff_wait.go
    fixed: order/internal/handoff/handoff.go
    broken_lines: ["Run(", "THE FLAW", "Acquire(", "defer release", "Next()"]
    fixed_lines: ["Inline) Run(", "Next()", "return nil", "}"]

code: [noworkers, bulkhead]
chart: "health: latency"

claims:
  - text: With 200 workers, successful checkouts a second are within 10% of workers ÷ hold time
    measure: workers.checkout.goodput
    per: workers.checkout.predicted_goodput
    at_least: 0.9
    at_most: 1.1
  - text: With 200 workers, the p95 of /health is at least 30 times as high as with a bulkhead
    measure: workers.health.p95_ms
    per: bulkhead.health.p95_ms
    at_least: 30
  - text: With 200 workers, the order service uses at most half of one CPU core
    measure: workers.order.cpu
    at_most: 0.5
  - text: With 200 workers, the goroutine dump shows 195 to 200 of them at the same line of code
    measure: workers.inspect.same_line
    at_least: 195
    at_most: 200
  - text: With 400 workers, at most 1.2 times as many checkouts succeed as with 200
    measure: more.checkout.goodput
    per: workers.checkout.goodput
    at_most: 1.2
  - text: When workers wait for a second pool, at least 195 of the 200 are still busy, on average
    measure: hand-wait.order.workers.mean_in_use
    at_least: 195
  - text: When workers pass the work on and do not wait, /health is at least 30 times as fast at p95 as with 200 blocked workers
    measure: workers.health.p95_ms
    per: hand-off.health.p95_ms
    at_least: 30
  - text: When checkouts and summaries share a pool of 8, at most 20% of summaries succeed
    measure: hand-off.summaries.goodput
    per: hand-off.summaries.offered
    at_most: 0.2
  - text: With a goroutine for each request, /health is at least 30 times as fast at p95 as with 200 workers
    measure: workers.health.p95_ms
    per: goroutines.health.p95_ms
    at_least: 30
  - text: With a goroutine for each request, payment's queue grows to at least 200 calls
    measure: goroutines.payment.capacity.peak_waiting
    at_least: 200
  - text: With a bulkhead, no call waits in payment's queue
    measure: bulkhead.payment.capacity.peak_waiting
    at_most: 0
  - text: With a bulkhead, successful checkouts are at least 90% of what payment can finish
    measure: bulkhead.checkout.goodput
    per: bulkhead.payment.capacity.ceiling
    at_least: 0.9

full:
  note: Payment takes 10 s, and 50 checkouts arrive each second.
  duration: 36s
  settings: {payment.latency: 10s}
  load:
    - {name: checkout, request: checkout, rate: 50, deadline: 60s}
    - {name: health, request: health, rate: 10, deadline: 60s}
    - {name: summaries, request: summary, rate: 5, deadline: 60s}
  windows:
    - {name: steady, from: 16s, to: 36s}
play:
  sliders:
    - {label: Workers, setting: order.workers.limit, from: 10, to: 1000}
    - {label: Payment takes, setting: payment.latency, from: 100ms, to: 3s}
    - {label: Checkouts a second, stream: checkout, from: 10, to: 300}
  challenge:
    text: Answer every health check with 250 workers, and complete 100 checkouts a second.
    goodput: {health: 29, checkout: 100}
    with: {order.workers.limit: 250, payment.latency: 2s, checkout: 160}
