schema: 1
name: lost-payment
title: A charge gets no answer
question: >-
  In one call out of ten, the payment provider charges the card but its answer is lost. Our order service
  also crashes twice. When checkout gets no answer, should it cancel the order, or send a new charge?
choices:
  - Neither of these
  - Cancel the order
  - Send a new charge
answer: >-
  Neither. If we cancel, the customer may have paid for nothing. If we send a new charge, the customer may
  pay twice. Keep the order open, and repeat the call with the same idempotency key, so that the provider
  charges only once.
duration: 4500ms

settings:
  payment.latency: 100ms
  payment.lose_reply_rate: 0.1
  order.request.deadline: 1s
  order.reconcile.lease: 300ms # so that a second lost reply is made good before the audit

load:
  - {name: checkout, request: checkout, rate: 80, deadline: 2s}

faults:
  - {at: 1s, kill: order}
  - {at: 2500ms, kill: order}
  - {at: 3500ms, set: {payment.lose_reply_rate: 0}}

windows:
  - {name: whole, from: 500ms, to: 4500ms}

show:
  - {figure: audit.unmatched_charges, label: charges for a cancelled or missing order}
  - {figure: audit.charged_twice, label: orders charged twice}
  - {figure: audit.pending, label: orders left pending}

variants:
  - name: cancel
    role: broken
    title: Cancel the order when there is no answer
    expect: lost_money
    settings: {order.checkout.mode: cancel_unknown}
  - name: retry
    role: tempting
    title: Charge again, with no idempotency key
    expect: lost_money
    settings: {order.checkout.mode: retry_unkeyed}
  - {name: keys-only, role: tempting, title: "Send a key, but never ask again", settings: {order.reconcile.enabled: false}}
  - {name: reconcile, role: fixed, title: "Send a key, and ask again in the background"}

diff:
  - broken: order/internal/broken/checkout_cancel_unknown.go
    fixed: order/internal/checkout/checkout_split_tx.go
    broken_lines: ["Charge(", "Release()", "Pending", "THE FLAW", "}", "Record("]
    fixed_lines: ["Charge(", "Release()", "Record("]
  - {broken: order/internal/broken/checkout_retry_unkeyed.go, fixed: order/internal/checkout/checkout_split_tx.go}

code: [shorttx]
chart: figures

claims:
  - text: When we cancel after no answer, at least 5 charges are for a cancelled or missing order
    measure: cancel.audit.unmatched_charges
    at_least: 5
  - text: When we charge again with no key, at least 5 orders are charged twice
    measure: retry.audit.charged_twice
    at_least: 5
  - text: With keys but no reconciler, at least 5 orders stay pending
    measure: keys-only.audit.pending
    at_least: 5
  - text: Cancelling charges nobody twice, and keys alone cause no double charge and no charge for a cancelled or missing order
    measure: [cancel.audit.charged_twice, keys-only.audit.charged_twice, keys-only.audit.unmatched_charges]
    at_most: 0
  - text: With keys and a reconciler, every charge has a paid order, nobody is charged twice, and no order stays pending
    measure: [reconcile.audit.unmatched_charges, reconcile.audit.charged_twice, reconcile.audit.pending]
    at_most: 0
  - text: With keys and a reconciler, at least 60% of checkouts are answered as paid straight away
    measure: reconcile.checkout.goodput
    per: reconcile.checkout.offered
    at_least: 0.6
