schema: 1
name: bulkhead
title: The payment provider becomes slow
question: >-
  The payment provider works on 40 calls at once and queues the others. A call slows from 100 ms to 500 ms,
  so payment can still finish 80 a second. We send 160 a second, with a timeout of 1 s. How many checkouts
  succeed?
choices:
  - None
  - 80 a second
  - All 160 a second, but more slowly
answer: >-
  None. Payment's queue grows until every call times out before payment finishes it. If we send at most 40
  calls at once and refuse the other checkouts, 80 succeed each second.
duration: 14s

settings:
  payment.slots: 40
  payment.latency: 100ms
  # A breaker would react to the timeouts, and this lab is about the limit alone.
  order.payment.breaker.enabled: false

load:
  - {name: checkout, request: checkout, rate: 160, deadline: 2s}
  - {name: summaries, request: summary, rate: 50, deadline: 2s}

faults:
  - {at: 3s, set: {payment.latency: 500ms}}

windows:
  - {name: slowed, from: 6s, to: 14s}

watch: [order.payment, order.outbound, payment.capacity]
show:
  - {figure: payment.workers.peak_in_use, label: calls at payment}
  - {figure: checkout.shed_p99_ms, label: "p99 time to get a 503, ms"}

variants:
  - name: no-limit
    role: broken
    title: No limit on calls
    settings: {order.payment.permits: 0}
  - name: shared-limit
    role: tempting
    title: One limit of 40 calls for all services
    settings: {order.payment.permits: 0, order.outbound.permits: 40, order.outbound.wait: 75ms}
  - name: bulkhead
    role: fixed
    title: A limit of 40 calls for payment alone
    settings: {order.payment.permits: 40, order.payment.wait: 75ms}

code: [bulkhead]
code_lines: ["func (b *Bulkhead) Do(", "AcquirePermitWithMaxWait(", "return err", "}", "ReleasePermit()", "WithTimeout(", "defer cancel()", "return call(ctx)", "}"]
chart: "checkout: requests"

claims:
  - text: With no limit, payment has at least 5 times as many calls as it can work on at once
    measure: no-limit.payment.workers.peak_in_use
    per: no-limit.payment.capacity.limit
    at_least: 5
  - text: With no limit, successful checkouts are at most 10% of what payment can finish
    measure: no-limit.checkout.goodput
    per: no-limit.payment.capacity.ceiling
    at_most: 0.1
  - text: With one shared limit, at most 70% of summaries succeed, although they never call payment
    measure: shared-limit.summaries.goodput
    per: shared-limit.summaries.offered
    at_most: 0.7
  - text: With a bulkhead, payment never has more than 40 calls at once
    measure: bulkhead.payment.workers.peak_in_use
    at_most: 40
  - text: With a bulkhead, successful checkouts are at least 90% of what the slow payment provider can finish
    measure: bulkhead.checkout.goodput
    per: bulkhead.payment.capacity.ceiling
    at_least: 0.9
  - text: With a bulkhead, at least 97% of checkouts either succeed or get a 503
    measure: [bulkhead.checkout.goodput, bulkhead.checkout.shed]
    per: bulkhead.checkout.offered
    at_least: 0.97
  - text: With a bulkhead, 99% of the 503s arrive within twice the allowed wait for a permit
    measure: bulkhead.checkout.shed_p99_ms
    per: bulkhead.setting.order.payment.wait
    at_most: 2
  - text: With a bulkhead, at least 95% of summaries succeed
    measure: bulkhead.summaries.goodput
    per: bulkhead.summaries.offered
    at_least: 0.95

full:
  duration: 60s
  faults:
    - {at: 10s, set: {payment.latency: 500ms}}
  windows:
    - {name: slowed, from: 15s, to: 60s}
play:
  sliders:
    - {label: Permits for payment, setting: order.payment.permits, from: 1, to: 200}
    - {label: Slots at the provider, setting: payment.slots, from: 10, to: 120}
    - {label: Checkouts a second, stream: checkout, from: 20, to: 300}
  challenge:
    text: The provider has only 20 slots. Keep every summary, and 38 checkouts a second.
    goodput: {checkout: 38, summaries: 49}
    with: {payment.slots: 20, checkout: 160}
