schema: 1
name: adaptive-limit
title: The payment provider loses half of its capacity
question: >-
  The payment provider works on 40 calls at once, each for 250 ms, and our limit is 40 calls. For a while it
  can work on only 20, so it finishes 80 a second. We get 140 checkouts a second, and a client waits for
  475 ms. How many checkouts succeed during that time?
choices:
  - Almost none
  - 80 a second
  - All 140 a second, but more slowly
answer: >-
  Almost none. Half of our 40 calls wait in payment's queue, so each takes 500 ms and the client has left. A limit
  of 20 avoids that, but refuses checkouts that payment could finish once its capacity returns. An adaptive limit
  follows the capacity.
duration: 24s

settings:
  payment.slots: 40
  payment.latency: 250ms
  order.payment.wait: 25ms

load:
  - {name: checkout, request: checkout, rate: 140, deadline: 475ms}

faults:
  - {at: 4s, for: 14s, set: {payment.slots: 20}}

# halved and returned are whole phases, so they include the time that the limit needs to move.
windows:
  - {name: settled, from: 9s, to: 18s}
  - {name: before, from: 2s, to: 4s}
  - {name: halved, from: 4s, to: 18s}
  - {name: returned, from: 18s, to: 24s}

watch: [order.payment, payment.capacity]

variants:
  - name: limit-40
    role: broken
    title: A fixed limit of 40 calls
    settings: {order.payment.permits: 40}
  - name: limit-20
    role: tempting
    title: A fixed limit of 20 calls
    settings: {order.payment.permits: 20}
  - name: adaptive
    role: fixed
    title: An adaptive limit of at most 40 calls
    settings: {order.payment.permits: 40, order.payment.adaptive.enabled: true, order.payment.adaptive.max_permits: 40}

code: [adaptivelimit]
code_lines: ["adaptivelimiter.NewBuilder", "WithLimits(", "WithRecentWindow(", "WithBaselineWindow(", "WithCorrelationWindow(", "WithMaxLimitFunc(", "Build()"]
chart: "checkout: requests"

claims:
  - text: With a limit of 40 and half the capacity, successful checkouts are at most 10% of what payment can finish
    measure: limit-40.checkout.goodput
    per: limit-40.payment.capacity.ceiling
    at_most: 0.1
  - text: With a limit of 20 and half the capacity, successful checkouts are at least 85% of what payment can finish
    measure: limit-20.checkout.goodput
    per: limit-20.payment.capacity.ceiling
    at_least: 0.85
  - text: With a limit of 20, at most 60% of checkouts succeed after the capacity returns, although payment could finish them all
    measure: limit-20.checkout.goodput@returned
    per: limit-20.checkout.offered@returned
    at_most: 0.6
  - text: Before the capacity halves, the adaptive limit keeps at least 80% of the goodput of the limit of 40
    measure: adaptive.checkout.goodput@before
    per: limit-40.checkout.goodput@before
    at_least: 0.8
  - text: While the capacity is halved, the adaptive limit keeps at least 80% of the goodput of the limit of 20
    measure: adaptive.checkout.goodput@halved
    per: limit-20.checkout.goodput@halved
    at_least: 0.8
  - text: After the capacity returns, the adaptive limit keeps at least 80% of the goodput of the limit of 40
    measure: adaptive.checkout.goodput@returned
    per: limit-40.checkout.goodput@returned
    at_least: 0.8
  - text: Once the adaptive limit has fallen, a call to payment takes at most 0.8 times as long as with the limit of 40
    measure: adaptive.order.payment.hold_ms
    per: limit-40.order.payment.hold_ms
    at_most: 0.8
  - text: Once the adaptive limit has fallen, at least 95% of checkouts either succeed within 475 ms or get a 503
    measure: [adaptive.checkout.goodput, adaptive.checkout.shed]
    per: adaptive.checkout.offered
    at_least: 0.95
  - text: At the end, the adaptive limit is at least 35 again, which is what 140 checkouts a second need
    measure: adaptive.order.payment.limit@returned
    at_least: 35
play:
  sliders:
    - {label: Permits for payment, setting: order.payment.permits, from: 1, to: 60}
    - {label: Checkouts a second, stream: checkout, from: 20, to: 200}
  challenge:
    text: Find a fixed limit that completes 75 checkouts a second while the provider has half of its slots.
    goodput: {checkout: 75}
    with: {checkout: 140}
