schema: 1
name: fan-out
title: One request makes three calls
question: >-
  Each order summary calls three services at the same time. The slowest can finish 100 calls a second, but
  250 summaries arrive each second. Clients wait up to 4 s, so 1,000 summaries are in progress. How many
  calls are open, and how many summaries succeed?
choices:
  - 3,000 calls are open, and no summary succeeds
  - 1,000 calls are open, and 100 summaries a second succeed
  - 3,000 calls are open, and 100 summaries a second succeed
answer: >-
  About 3,000 calls are open. They wait in queues for longer than 4 s, so no summary succeeds. If we run
  only 40 summaries at a time and refuse the others, about 100 succeed each second.
note: The short run has 1,000 requests in progress at once. With --full it has 5,000.
duration: 16s

settings:
  inventory.slots: 40
  inventory.latency: 320ms
  shipping.slots: 40
  shipping.latency: 400ms
  loyalty.slots: 40
  loyalty.latency: 360ms
  # Only the client's deadline ends a request, so rate × deadline of them are in flight.
  order.request.deadline: 60s
  order.inventory.timeout: 60s
  order.shipping.timeout: 60s
  order.loyalty.timeout: 60s

load:
  - {name: summaries, request: summary, rate: 250, deadline: 4s}

windows:
  - {name: steady, from: 9s, to: 16s}

watch: [order.summary, order.inventory, order.shipping, order.loyalty]
show:
  - {figure: order.workers.mean_in_use, label: requests in flight}
  - figure: [order.inventory.mean_in_use, order.shipping.mean_in_use, order.loyalty.mean_in_use]
    label: calls open
  - figure: [order.inventory.throughput, order.shipping.throughput, order.loyalty.throughput]
    label: calls made /s
  - {figure: order.goroutines, label: goroutines}
  - {figure: order.descriptors, label: file descriptors}

variants:
  - name: unbounded
    role: broken
    title: No limit on calls
    settings: {order.inventory.permits: 0, order.shipping.permits: 0, order.loyalty.permits: 0, order.summary.admission: false}
  - name: bulkheads
    role: tempting
    title: A limit of 40 calls for each service
    settings: {order.summary.admission: false}
  - name: admission
    role: fixed
    title: A limit of 40 summaries, checked before any call
    settings: {order.summary.admission: true}

code: [fanout]
code_lines: ["AcquirePermitWithMaxWait(", "return err", "}", "ReleasePermit()", "range calls", "group.Go(", "}", "group.Wait()"]
chart: "summaries: requests"

claims:
  - text: With no limit, at least 900 requests are in progress at once, on average
    measure: unbounded.order.workers.mean_in_use
    at_least: 900
  - text: With no limit, each request has at least 2.8 calls open, on average
    measure: [unbounded.order.inventory.mean_in_use, unbounded.order.shipping.mean_in_use, unbounded.order.loyalty.mean_in_use]
    per: unbounded.order.workers.mean_in_use
    at_least: 2.8
  - text: With no limit, successful summaries are at most 5% of what shipping can finish
    measure: unbounded.summaries.goodput
    per: unbounded.shipping.capacity.ceiling
    at_most: 0.05
  - text: With only a limit for each service, at least 4 calls are made for each successful summary
    measure: [bulkheads.order.inventory.throughput, bulkheads.order.shipping.throughput, bulkheads.order.loyalty.throughput]
    per: bulkheads.summaries.goodput
    at_least: 4
  - text: With a limit on summaries, at most 3.15 calls are made for each successful summary
    measure: [admission.order.inventory.throughput, admission.order.shipping.throughput, admission.order.loyalty.throughput]
    per: admission.summaries.goodput
    at_most: 3.15
  - text: With a limit on summaries, the three services together never have more than 120 calls at once
    measure: [admission.inventory.workers.peak_in_use, admission.shipping.workers.peak_in_use, admission.loyalty.workers.peak_in_use]
    at_most: 120
  - text: With a limit on summaries, successful summaries are at least 90% of what shipping can finish
    measure: admission.summaries.goodput
    per: admission.shipping.capacity.ceiling
    at_least: 0.9

full:
  note: The full run aims at 5,000 requests in progress and 15,000 open calls.
  duration: 55s
  load:
    - {name: summaries, request: summary, rate: 250, deadline: 20s}
  windows:
    - {name: steady, from: 42s, to: 55s}
play:
  sliders:
    - {label: Summaries a second, stream: summaries, from: 20, to: 400}
    - {label: Permits for shipping, setting: order.shipping.permits, from: 1, to: 100}
    - {label: Shipping takes, setting: shipping.latency, from: 50ms, to: 1s}
  challenge:
    text: Complete 95 summaries a second, of 400 that are offered.
    goodput: {summaries: 95}
    with: {summaries: 400, shipping.latency: 400ms}
