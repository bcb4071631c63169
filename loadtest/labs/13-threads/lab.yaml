schema: 1
name: threads
title: A native call blocks its thread
question: >-
  200 requests a second call a C library that blocks its thread for 1 s, and later for 3 s. In Java, each
  call blocks one of the few threads that run all virtual threads. In Go, what happens to the other
  requests, and to the process?
choices:
  - Other requests stay fast, until the process crashes
  - Other requests must wait, as in Java
  - Nothing happens, because a waiting goroutine needs no thread
answer: >-
  Other requests stay fast, because Go starts a new operating system thread for each blocked call. When the
  process reaches its limit on threads, it crashes.
note: >-
  The short run makes 200 calls a second, with a limit of 400 threads. With --full it makes 1,000, with Go's
  own limit of 10,000.
duration: 9.5s

settings:
  order.fault.device_latency: 1s
  order.runtime.max_threads: 400
  order.request.deadline: 30s

load:
  - {name: receipts, request: receipt, rate: 200, deadline: 4s}
  - {name: reads, request: read, rate: 20, deadline: 2s}

faults:
  - {at: 4s, set: {order.fault.device_latency: 3s}}

windows:
  - {name: busy, from: 2s, to: 4s}
  # As long as one call, because the waiting reads can all pass together when a call ends.
  - {name: slower, from: 6500ms, to: 9500ms}

watch: [order.carriers, order.native]
show:
  - {figure: order.threads, label: OS threads}
  - {figure: order.in_syscall, label: goroutines in a system call}
  - {figure: order.parked, label: goroutines waiting with no thread}
  - {figure: order.memory_mb, label: "memory, MB"}

variants:
  - {name: carriers, role: broken, title: Imitate Java with two carrier threads, settings: {order.receipt.mode: pinned}}
  - {name: go, role: tempting, title: Go with no limit on native calls, expect: crash, settings: {order.receipt.threads: 0}}
  - {name: gate, role: fixed, title: At most 64 native calls at once, settings: {order.receipt.threads: 64}}
  - {name: parked, role: fixed, title: A driver written in Go, settings: {order.receipt.mode: parked}}

diff:
  - broken: order/internal/receipt/device_pinned.go
    fixed: order/internal/receipt/device_native.go
    broken_lines: ["Await(ctx context", "THE FLAW", "}"]
    fixed_lines: ["Await(ctx context", "Acquire(", "defer release", "Call()", "}"]

code: [nativecalls]
chart: "reads: requests"

claims:
  - text: With two carrier threads, the p99 of reads is at least 15 times as high as in Go with no limit
    measure: carriers.reads.p99_ms
    per: go.reads.p99_ms
    at_least: 15
  - text: In Go with no limit, at least 90% of receipts succeed while a call takes 1 s
    measure: go.receipts.goodput
    per: go.receipts.offered
    at_least: 0.9
  - text: In Go with no limit, the process has at least one OS thread for each blocked call
    measure: go.order.threads
    per: go.order.native.mean_in_use
    at_least: 1
  - text: In Go with no limit, the process crashes at least once
    measure: go.audit.crashes
    at_least: 1
  - text: With a limit of 64 calls, the process has at most 1.5 threads for each allowed call, even after the device slows down
    measure: gate.order.threads@slower
    per: gate.order.native.limit
    at_most: 1.5
  - text: With a limit of 64 calls, at least 57 receipts succeed each second while a call takes 1 s
    measure: gate.receipts.goodput
    at_least: 57
  - text: With a driver written in Go, the process has at most 25 threads, even after the device slows down
    measure: parked.order.threads@slower
    at_most: 25
  - text: With a driver written in Go, at least 90% of receipts succeed while a call takes 1 s
    measure: parked.receipts.goodput
    per: parked.receipts.offered
    at_least: 0.9

full:
  note: This run uses Go's own limit of 10,000 threads. k6 needs about 4 GB of memory for it.
  duration: 20s
  settings: {order.runtime.max_threads: 10000}
  load:
    - {name: receipts, request: receipt, rate: 1000, deadline: 13s}
    - {name: reads, request: read, rate: 20, deadline: 2s}
  faults:
    - {at: 6s, set: {order.fault.device_latency: 12s}}
  windows:
    - {name: busy, from: 3s, to: 6s}
    - {name: slower, from: 18s, to: 20s}
