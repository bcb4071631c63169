schema: 1
name: bursts
title: Requests arrive in bursts
question: >-
  A checkout keeps a payment permit for about 200 ms, and we get 45 checkouts a second. So 9 permits are in use
  on average, and the bulkhead has 10. With evenly spaced checkouts, none is refused. How many are refused when
  the same 45 a second arrive at random?
choices:
  - About 1 in 12
  - None, because one permit is spare
  - About 1 in 1,000
answer: >-
  About 1 in 12. Random requests often arrive close together, and then need more than 10 permits. A permit that
  was idle a moment ago does not help. With 17 permits, almost none is refused.
duration: 16s

settings:
  payment.slots: 40
  payment.latency: 200ms
  order.payment.permits: 10
  order.payment.wait: 50ms

load:
  - {name: checkout, request: checkout, rate: 45, arrivals: random, seed: 1, deadline: 2s}

windows:
  - {name: steady, from: 2s, to: 16s}

watch: [order.payment]
show:
  - {figure: checkout.shed, per: checkout.offered, label: share of checkouts refused}
  - {figure: order.payment.mean_in_use, per: order.payment.limit, label: permits in use on average}

variants:
  - name: random
    role: broken
    title: 10 permits, with random arrivals
  - name: even
    role: tempting
    title: The same 10 permits, in a load test with even arrivals
    client: {arrivals: even}
  - name: long-wait
    role: tempting
    title: 10 permits, and a wait of up to 1 s
    settings: {order.payment.wait: 1s}
  - name: spare
    role: fixed
    title: 17 permits
    settings: {order.payment.permits: 17}

code: [spareslots]
code_lines: ["busy := ", "slots, refused :=", "for refused > share", "slots++", "refused = busy", "}", "return slots"]
chart: "checkout: requests"

claims:
  - text: With even arrivals, 10 permits refuse at most 1% of checkouts
    measure: even.checkout.shed
    per: even.checkout.offered
    at_most: 0.01
  - text: With random arrivals, the share refused is within 3 points of the 8.45% that lab plan predicts
    measure: random.checkout.shed
    per: random.checkout.offered
    at_least: 0.0545
    at_most: 0.1145
    otherwise: Look at the hold time of order.payment. The plan is for 202 ms, and a slow database makes it longer.
  - text: With random arrivals, goodput is within 3% of the prediction
    measure: random.checkout.goodput
    per: random.checkout.predicted_goodput
    at_least: 0.97
    at_most: 1.03
  - text: With random arrivals, at most 90% of the 10 permits are in use on average, although checkouts are refused
    measure: random.order.payment.mean_in_use
    per: random.order.payment.limit
    at_most: 0.9
  - text: With a long wait, at most 1% of checkouts are refused
    measure: long-wait.checkout.shed
    per: long-wait.checkout.offered
    at_most: 0.01
  - text: With a long wait, the p99 latency is at least 1.5 times that with 17 permits
    measure: long-wait.checkout.p99_ms
    per: spare.checkout.p99_ms
    at_least: 1.5
  - text: With 17 permits, at most 1% of checkouts are refused
    measure: spare.checkout.shed
    per: spare.checkout.offered
    at_most: 0.01
  - text: With 17 permits, goodput is within 3% of the prediction
    measure: spare.checkout.goodput
    per: spare.checkout.predicted_goodput
    at_least: 0.97
    at_most: 1.03

full:
  duration: 125s
  windows:
    - {name: steady, from: 5s, to: 125s}
play:
  sliders:
    - {label: Permits for payment, setting: order.payment.permits, from: 1, to: 40}
    - {label: Wait for a permit, setting: order.payment.wait, from: 0s, to: 1s}
    - {label: Checkouts a second, stream: checkout, from: 10, to: 100}
  challenge:
    text: Complete 78 checkouts a second, of about 80, with a wait of 50 ms.
    goodput: {checkout: 78}
    with: {order.payment.wait: 50ms, checkout: 80}
