schema: 1
name: breaker
title: A provider stops answering
question: >-
  Our service makes at most 20 calls to shipping at once. Shipping hangs for a while, and never answers the
  calls from that time. We compare no timeout, a timeout, and a timeout with a circuit breaker. Which
  versions work again after shipping recovers?
choices:
  - Both versions that have a timeout
  - All three versions
  - Only the version with the circuit breaker
answer: >-
  Both versions that have a timeout work again. With no timeout, 20 calls wait for ever, so no new call can
  start. The circuit breaker has another benefit: it sends almost no calls while shipping hangs.
note: >-
  The times are scaled down. The breaker counts failures over 1 s and stays open for 1 s, and the timeout is
  300 ms.
duration: 10s

settings:
  shipping.latency: 100ms
  order.request.deadline: 5m
  order.summary.admission: false
  order.shipping.permits: 20
  order.shipping.retry.max: 0
  order.shipping.breaker.window: 1s
  order.shipping.breaker.min_calls: 10
  order.shipping.breaker.delay: 1s

load:
  - {name: summaries, request: summary, rate: 40, deadline: 30s}
  # While shipping is well, these overfill its bulkhead and leave before their answers come.
  - {name: impatient, request: summary, rate: 60, until: 2s, deadline: 80ms}
  - {name: burst, request: summary, rate: 180, from: 500ms, until: 1500ms, deadline: 1s}

faults:
  - {at: 2500ms, set: {shipping.latency: 5m}}
  - {at: 7s, set: {shipping.latency: 100ms}}

windows:
  - {name: recovered, from: 8800ms, to: 10s}
  - {name: well, from: 500ms, to: 2s}
  - {name: hung, from: 4s, to: 7s}

watch: [order.shipping]
show:
  - {figure: order.shipping.calls, label: calls to shipping /s}
  - {figure: order.shipping.breaker, label: "breaker state: 0 closed, 2 open"}

variants:
  - name: no-timeout
    role: broken
    title: No timeout
    settings: {order.shipping.timeout: 5m, order.shipping.breaker.enabled: false}
  - name: timeout
    role: tempting
    title: A timeout alone
    settings: {order.shipping.timeout: 300ms, order.shipping.breaker.enabled: false}
  - {name: breaker, role: fixed, title: A timeout and a circuit breaker, settings: {order.shipping.timeout: 300ms}}

code: [breaker]
code_lines: ["TryAcquirePermit()", "ErrOpen", "}", "succeeded := false", "b.record(", "WithTimeout(", "defer cancel()", "call(ctx)", "succeeded = err"]
chart: "summaries: requests"

claims:
  - text: With no timeout, no summary succeeds even after shipping has recovered
    measure: no-timeout.summaries.goodput
    at_most: 0
  - text: With a timeout alone, at least 90% of summaries succeed after shipping has recovered
    measure: timeout.summaries.goodput
    per: timeout.summaries.offered
    at_least: 0.9
  - text: With a timeout alone, at least 90% of summaries still call shipping while it hangs
    measure: timeout.order.shipping.calls@hung
    per: timeout.summaries.offered@hung
    at_least: 0.9
  - text: The breaker opens while shipping hangs
    measure: breaker.order.shipping.breaker@hung
    at_least: 2
  - text: With a breaker, shipping gets only 0.3 to 2 test calls a second while it hangs
    measure: breaker.order.shipping.calls@hung
    at_least: 0.3
    at_most: 2
  - text: With a breaker, at least 90% of summaries succeed after shipping has recovered
    measure: breaker.summaries.goodput
    per: breaker.summaries.offered
    at_least: 0.9
  - text: While shipping is healthy, at least 40 requests a second are refused by our bulkhead or lose their client
    measure: [breaker.burst.shed@well, breaker.impatient.failed@well]
    at_least: 40
  - text: While shipping is healthy, the breaker stays closed, although requests are refused and clients leave
    measure: breaker.order.shipping.breaker@well
    at_most: 0
play:
  sliders:
    - {label: Timeout for shipping, setting: order.shipping.timeout, from: 50ms, to: 5s}
    - {label: Permits for shipping, setting: order.shipping.permits, from: 1, to: 300}
  challenge:
    text: Without a breaker, answer every summary again after shipping recovers, with 20 permits.
    goodput: {summaries: 38}
    with: {order.shipping.permits: 20}
