schema: 1
name: accept-queue
title: Three queues before your code runs
question: >-
  A server limits its worker threads, its open connections and its backlog (new connections that it has not
  accepted yet). Checkouts arrive almost twice as fast as the workers can finish them. In which order do the
  three fill up? What does a new client see when all are full?
choices:
  - Workers, connections, backlog; the client waits to connect
  - Workers, connections, backlog; the connection is refused
  - Backlog, connections, workers; the client gets a 503
answer: >-
  The workers fill first, then the connections, and then the backlog. A new client is not refused. It waits
  while it tries to connect, and an nginx proxy in front of the server answers 504.
note: >-
  The lab imitates Tomcat's 200 workers, 8,192 connections and backlog of 100, scaled down to 10, 45 and 5.
  The backlog and nginx are real. With --full, the three limits are 200, 900 and 100.
duration: 12.5s

settings:
  # Not 1 s, the time after which a SYN is resent: a dropped one would find the backlog full each time.
  payment.latency: 700ms
  order.workers.limit: 10
  order.workers.queue_limit: 0
  order.connections.limit: 45
  order.connections.backlog: 5
  order.request.deadline: 60s
  order.payment.timeout: 60s
  order.payment.permits: 0

load:
  - {name: checkout, request: checkout, rate: 26, from: 1500ms, connections: new, deadline: 60s}
  - {name: proxied, request: health, rate: 3, from: 1500ms, via: nginx, deadline: 60s}
  - {name: idlers, request: health, vus: 10, think: 60s, ramp: 300ms, deadline: 60s}

windows:
  - {name: backlog-full, from: 9500ms, to: 12500ms}
  - {name: idle, from: 500ms, to: 1500ms}
  - {name: workers-full, from: 2200ms, to: 3200ms}

watch: [order.workers, order.connections]
show:
  - {figure: checkout.connect_p95_ms, label: "p95 time to connect, ms"}
  - {figure: proxied.gateway_timeouts, label: 504s from nginx /s}

variants:
  - {name: queue, role: broken, title: Let requests wait in all three queues, settings: {order.workers.wait: 60s}}
  - name: long-backlog
    role: tempting
    title: A backlog of 4,096
    settings: {order.workers.wait: 60s, order.connections.backlog: 4096}
  - {name: shed-early, role: fixed, title: Answer 503 after a 100 ms wait for a worker, settings: {order.workers.wait: 100ms}}

code: [acceptqueue, shed]
code_lines: ["const (", "connections =", "workers ", "wait ", ")", "func LimitWorkers(", "shed.Limit(", "}"]
chart: order.connections

claims:
  - text: While clients are idle, at most one worker is busy for every 10 open connections
    measure: queue.order.workers.mean_in_use@idle
    per: queue.order.connections.mean_in_use@idle
    at_most: 0.1
  - text: Soon after the load starts, at least 95% of the workers are busy
    measure: queue.order.workers.mean_in_use@workers-full
    per: queue.order.workers.limit
    at_least: 0.95
  - text: When the workers first fill up, at most 90% of the allowed connections are in use
    measure: queue.order.connections.mean_in_use@workers-full
    per: queue.order.connections.limit
    at_most: 0.9
  - text: Later in the run, at least 95% of the allowed connections are in use
    measure: queue.order.connections.mean_in_use
    per: queue.order.connections.limit
    at_least: 0.95
  - text: When the backlog is full, the p95 time to connect is at least 900 ms
    measure: queue.checkout.connect_p95_ms
    at_least: 900
  - text: When the backlog is full, at most 5% of checkouts fail, because clients wait and are not refused
    measure: queue.checkout.failed
    per: queue.checkout.offered
    at_most: 0.05
  - text: When the backlog is full, nginx answers at least 70% of its requests with a 504
    measure: queue.proxied.gateway_timeouts
    per: queue.proxied.offered
    at_least: 0.7
  - text: With a long backlog, the p95 time to connect is at most a tenth of that with a short backlog
    measure: long-backlog.checkout.connect_p95_ms
    per: queue.checkout.connect_p95_ms
    at_most: 0.1
  - text: With a long backlog, the median checkout still takes at least 85% as long as with a short backlog
    measure: long-backlog.checkout.p50_ms
    per: queue.checkout.p50_ms
    at_least: 0.85
  - text: With a long backlog, nginx still answers at least 70% of its requests with a 504
    measure: long-backlog.proxied.gateway_timeouts
    per: long-backlog.proxied.offered
    at_least: 0.7
  - text: With a 100 ms wait for a worker, at most 75% of the allowed connections are in use
    measure: shed-early.order.connections.mean_in_use
    per: shed-early.order.connections.limit
    at_most: 0.75
  - text: With a 100 ms wait for a worker, nginx answers no request with a 504
    measure: shed-early.proxied.gateway_timeouts
    at_most: 0
  - text: With a 100 ms wait for a worker, the p95 of accepted checkouts is at most a third of that with a long wait
    measure: shed-early.checkout.p95_ms
    per: queue.checkout.p95_ms
    at_most: 0.33
  - text: With a 100 ms wait for a worker, at least 85% as many checkouts succeed as with a long wait
    measure: shed-early.checkout.goodput
    per: queue.checkout.goodput
    at_least: 0.85
  - text: With a 100 ms wait for a worker, 35% to 55% of checkouts get a 503
    measure: shed-early.checkout.shed
    per: shed-early.checkout.offered
    at_least: 0.35
    at_most: 0.55

full:
  note: >-
    The lab imitates Tomcat's 200 workers and backlog of 100. The connection limit is 900 instead of 8,192.
  duration: 25s
  settings: {order.workers.limit: 200, order.connections.limit: 900, order.connections.backlog: 100}
  load:
    - {name: checkout, request: checkout, rate: 520, from: 1500ms, connections: new, deadline: 60s}
    - {name: proxied, request: health, rate: 10, from: 1500ms, via: nginx, deadline: 60s}
    - {name: idlers, request: health, vus: 100, think: 60s, ramp: 300ms, deadline: 60s}
  windows:
    - {name: backlog-full, from: 15s, to: 25s}
    - {name: idle, from: 500ms, to: 1500ms}
    - {name: workers-full, from: 2200ms, to: 3200ms}
