schema: 1
name: cpu-bound
title: Many log-ins on two cores
question: >-
  The auth service has two CPU cores, and checking a password keeps one busy for tens of milliseconds. First
  4 users log in again and again, and then 32 do. How many more log-ins succeed each second? What happens to
  token checks, which need very little CPU?
choices:
  - No more log-ins succeed, and token checks become slow
  - No more log-ins succeed, and token checks stay fast
  - Eight times as many log-ins succeed
answer: >-
  No more log-ins succeed, because both cores were already busy. Each log-in takes about eight times as
  long. Token checks become slow too, because they wait for a core behind the password checks.
duration: 9s

settings:
  auth.request.deadline: 30s
  auth.pool.acquire_timeout: 30s
  auth.cpu.wait: 30s
  auth.workers.wait: 30s

load:
  - {name: crowd, request: login, vus: 32, think: 10ms, from: 3s, ramp: 1500ms, deadline: 30s}
  - {name: few, request: login, vus: 4, think: 10ms, until: 3s, deadline: 30s}
  - {name: cheap, request: introspect, rate: 20, deadline: 5s}

windows:
  - {name: crowd, from: 5s, to: 9s}
  - {name: few, from: 1s, to: 3s}

watch: [auth.cpu]
show:
  - {figure: auth.cpu, label: cores used}
  - {figure: auth.runnable, label: goroutines waiting for a core}

variants:
  - {name: unbounded, role: broken, title: No limit on password hashing, settings: {auth.cpu.bounded: false}}
  - name: two-workers
    role: tempting
    title: At most two requests of any kind at once
    settings: {auth.cpu.bounded: false, auth.workers.limit: 2}
  - {name: gate, role: fixed, title: At most one password hash for each core, settings: {auth.cpu.bounded: true}}

code: [cpulimit]
code_lines: ["var cores", "func Do(", "cores.Acquire(", "return err", "}", "cores.Release(", "return hash()", "}"]
chart: "cheap: latency"

claims:
  - text: With no limit, the number of successful log-ins with 32 users is within 30% of the number with 4
    measure: unbounded.crowd.goodput
    per: unbounded.few.goodput@few
    at_least: 0.7
    at_most: 1.3
  - text: With no limit, the median log-in takes at least 5 times as long with 32 users as with 4
    measure: unbounded.crowd.p50_ms
    per: unbounded.few.p50_ms@few
    at_least: 5
  - text: With no limit, the median token check takes at least 3 times as long with 32 users as with 4
    measure: unbounded.cheap.p50_ms
    per: unbounded.cheap.p50_ms@few
    at_least: 3
  - text: With a limit on all requests, the median token check takes at least 70% as long as the median log-in
    measure: two-workers.cheap.p50_ms
    per: two-workers.crowd.p50_ms
    at_least: 0.7
  - text: With a limit on hashing, at least 24 of the 32 log-ins wait at that limit, on average
    measure: gate.auth.cpu.mean_waiting
    at_least: 24
  - text: With a limit on hashing, at most a third as many goroutines wait for a core as with no limit
    measure: gate.auth.runnable
    per: unbounded.auth.runnable
    at_most: 0.33
  - text: With a limit on hashing, the median token check is at least 6 times as fast as with no limit
    measure: unbounded.cheap.p50_ms
    per: gate.cheap.p50_ms
    at_least: 6
  - text: With a limit on hashing, at least 75% as many log-ins succeed as with no limit
    measure: gate.crowd.goodput
    per: unbounded.crowd.goodput
    at_least: 0.75
