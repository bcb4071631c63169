schema: 1
name: retry-storm
title: Retries after a short slowdown
question: >-
  Shipping can finish 200 calls a second, and we send it 100. Then it is slow for 3 s. Our calls time out
  after 250 ms, and we retry each up to three times. After shipping is fast again, how long does our service
  need to recover?
choices:
  - It does not recover
  - It recovers at once
  - It recovers after about 3 s
answer: >-
  It does not recover. Every call times out in shipping's queue and is retried three times. So we send 400
  calls a second, shipping can finish only 200, and the queue never empties. Waiting before each retry does
  not change this.
note: >-
  The short run sends 100 requests a second, and continues for 5 s after the slowdown. With --full it sends
  140, and continues for 20 s.
duration: 9s

settings:
  shipping.slots: 10
  shipping.latency: 50ms
  order.summary.admission: false
  order.shipping.permits: 0
  order.shipping.timeout: 250ms
  order.shipping.breaker.enabled: false
  order.shipping.retry.max: 3
  order.shipping.retry.budget: 0

load:
  # The deadline leaves a client time to retry after the longest Retry-After, which is 3 s, and its own jitter.
  - {name: summaries, request: summary, rate: 100, deadline: 6s}

faults:
  - {at: 1s, set: {shipping.latency: 200ms}}
  - {at: 4s, set: {shipping.latency: 50ms}}

windows:
  - {name: after, from: 4s, to: 9s}
  - {name: slowdown, from: 2s, to: 4s}
  - {name: end, from: 7500ms, to: 9s}

watch: [shipping.capacity]
show:
  - {figure: order.shipping.calls, per: summaries.offered, label: calls to shipping for each request}
  - {figure: order.workers.throughput, per: summaries.offered, label: client attempts for each request}
  - {figure: summaries.recovery_s, label: "time to recover, s"}

variants:
  - {name: immediate, role: broken, title: Retry at once, settings: {order.shipping.retry.backoff: 0s}}
  - {name: backoff, role: tempting, title: Wait before each retry (backoff and jitter)}
  - {name: budget, role: fixed, title: One retry for every ten requests (a budget), settings: {order.shipping.retry.budget: 0.1}}
  - {name: shed, role: fixed, title: "Shipping answers 503, and we do not retry it", settings: {shipping.queue_limit: 20}}
  - name: eager
    role: broken
    title: We answer 503, and our clients retry at once
    settings: {order.shipping.permits: 10}
    client: {retries: 3}
  - name: polite
    role: fixed
    title: We answer 503, and our clients wait before they retry
    settings: {order.shipping.permits: 10}
    client: {retries: 3, retry_after: honour}

code: [retrybudget]
code_lines: ["retrypolicy.NewBuilder", "HandleIf(", "attempts++", "b.borrow(retryCost)", "}).", "WithMaxRetries(", "WithBackoff(", "WithJitterFactor(", "Build()"]
chart: "summaries: requests"

claims:
  - text: With immediate retries, each request still makes at least 3.5 calls to shipping after the slowdown
    measure: immediate.order.shipping.calls
    per: immediate.summaries.offered
    at_least: 3.5
  - text: With immediate retries, at most 10% of summaries succeed after the slowdown
    measure: immediate.summaries.goodput
    per: immediate.summaries.offered
    at_most: 0.1
  - text: With backoff, each request still makes at least 3.5 calls to shipping after the slowdown
    measure: backoff.order.shipping.calls
    per: backoff.summaries.offered
    at_least: 3.5
  - text: With backoff, at most 10% of summaries succeed after the slowdown
    measure: backoff.summaries.goodput
    per: backoff.summaries.offered
    at_most: 0.1
  - text: With a retry budget, each request makes 1.03 to 1.2 calls to shipping during the slowdown
    measure: budget.order.shipping.calls@slowdown
    per: budget.summaries.offered@slowdown
    at_least: 1.03
    at_most: 1.2
  - text: With a retry budget, at least 90% of summaries succeed at the end of the run
    measure: budget.summaries.goodput@end
    per: budget.summaries.offered@end
    at_least: 0.9
  - text: When shipping keeps its queue short, summaries recover within 1 s after the slowdown
    measure: shed.summaries.recovery_s
    at_most: 1
  - text: When shipping keeps its queue short, at least 90% of summaries succeed after the slowdown
    measure: shed.summaries.goodput
    per: shed.summaries.offered
    at_least: 0.9
  - text: Clients that retry at once send each request at least 2.2 times during the slowdown, on average
    measure: eager.order.workers.throughput@slowdown
    per: eager.summaries.offered@slowdown
    at_least: 2.2
  - text: Clients that wait before a retry send at most 70% as many attempts during the slowdown as clients that retry at once
    measure: polite.order.workers.throughput@slowdown
    per: eager.order.workers.throughput@slowdown
    at_most: 0.7
  - text: Clients that wait before a retry give up on at most a quarter as many requests as clients that retry at once
    measure: [polite.summaries.shed@slowdown, polite.summaries.failed@slowdown, polite.summaries.shed, polite.summaries.failed]
    per: [eager.summaries.shed@slowdown, eager.summaries.failed@slowdown, eager.summaries.shed, eager.summaries.failed]
    at_most: 0.25
  - text: When clients wait before a retry, at least 90% of summaries succeed after the slowdown
    measure: polite.summaries.goodput
    per: polite.summaries.offered
    at_least: 0.9

full:
  note: This run sends 140 requests a second, and continues for 20 s after the slowdown.
  duration: 24s
  load:
    - {name: summaries, request: summary, rate: 140, deadline: 6s}
  windows:
    - {name: after, from: 4s, to: 24s}
    - {name: slowdown, from: 2s, to: 4s}
    - {name: end, from: 19s, to: 24s}
