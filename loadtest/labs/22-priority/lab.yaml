schema: 1
name: priority
title: Browsing crowds out the checkouts
question: >-
  The service has 24 workers, and a request keeps one for 400 ms, so it can finish 60 requests a second. We
  send 30 checkouts and 150 order summaries a second. A request that gets no worker within 500 ms is refused.
  How many checkouts succeed?
choices:
  - About 10 a second
  - All 30 a second
  - None
answer: >-
  About 10 a second. The workers treat all requests alike, so one in three succeeds, whatever it is. If we
  refuse summaries first, all 30 checkouts succeed, and the service still finishes about 60 requests a second.
note: The model does not know priorities, so the last variant has no prediction.
duration: 17s

settings:
  order.workers.limit: 24
  order.workers.wait: 500ms
  # Long enough that no variant loses a request to its deadline.
  order.request.deadline: 4s
  # A checkout and a summary keep a worker for the same time, so each counts the same in the total.
  payment.latency: 400ms
  inventory.latency: 400ms
  shipping.latency: 400ms
  loyalty.latency: 400ms

# Evenly spaced streams would fall into step with the workers, and one of them could win every time.
load:
  - {name: checkout, request: checkout, rate: 30, arrivals: random, seed: 1, deadline: 4s}
  - {name: browsing, request: summary, rate: 150, arrivals: random, seed: 2, deadline: 4s}
  - {name: health, request: health, rate: 5, deadline: 4s}

windows:
  - {name: overload, from: 5s, to: 17s}

watch: [order.workers]
show:
  - {figure: [checkout.goodput, browsing.goodput], label: checkouts and summaries that succeed}
  - {figure: checkout.shed, per: checkout.offered, label: share of checkouts that are shed}

variants:
  - name: no-priority
    role: broken
    title: Shed all requests alike
  - name: long-queue
    role: tempting
    title: Let requests wait for 2.5 s
    settings: {order.workers.wait: 2500ms}
  - name: priority
    role: fixed
    title: Shed browsing first
    settings: {order.priority.enabled: true}

code: [priority]
code_lines: ["func New(", "all, unreserved :=", "return Limits{", "}"]
chart: "checkout: requests"

claims:
  - text: When all requests are shed alike, at most 45% of checkouts succeed
    measure: no-priority.checkout.goodput
    per: no-priority.checkout.offered
    at_most: 0.45
  - text: With a longer queue, still at most 45% of checkouts succeed
    measure: long-queue.checkout.goodput
    per: long-queue.checkout.offered
    at_most: 0.45
  - text: With a longer queue, the median checkout takes at least 2.5 times as long
    measure: long-queue.checkout.p50_ms
    per: no-priority.checkout.p50_ms
    at_least: 2.5
  - text: With a longer queue, the median summary takes at least 2.5 times as long
    measure: long-queue.browsing.p50_ms
    per: no-priority.browsing.p50_ms
    at_least: 2.5
  - text: With priority, at least 95% of checkouts succeed
    measure: priority.checkout.goodput
    per: priority.checkout.offered
    at_least: 0.95
  - text: With priority, at most 5% of checkouts are shed, fail or are left pending
    measure: [priority.checkout.shed, priority.checkout.failed, priority.checkout.pending]
    per: priority.checkout.offered
    at_most: 0.05
  - text: With priority, checkouts and summaries together have the same goodput as before, to within 5%
    measure: [priority.checkout.goodput, priority.browsing.goodput]
    per: [no-priority.checkout.goodput, no-priority.browsing.goodput]
    at_least: 0.95
    at_most: 1.05
  - text: With priority, no more than 24 workers are ever in use
    measure: priority.order.workers.peak_in_use
    at_most: 24
  - text: With priority, no health check is shed or fails
    measure: [priority.health.shed, priority.health.failed]
    per: priority.health.offered
    at_most: 0

full:
  duration: 60s
  windows:
    - {name: overload, from: 5s, to: 60s}
play:
  sliders:
    - {label: Workers, setting: order.workers.limit, from: 4, to: 120}
    - {label: Wait for a worker, setting: order.workers.wait, from: 0s, to: 3s}
    - {label: "Browsing, a second", stream: browsing, from: 10, to: 300}
  challenge:
    text: Without priorities, find how much browsing 24 workers can take and still complete 27 checkouts a second.
    goodput: {checkout: 27}
    with: {order.workers.limit: 24}
