schema: 1
name: mcp-tools
title: One slow tool among three
question: >-
  100 AI agents call three tools on one MCP server. 70 scan files on slow storage that can finish 20 scans a
  second. 20 call the CRM (customer records), and 10 call the database. Which is worse for the CRM calls: no
  limit, or one shared limit of 44 calls at once?
choices:
  - The shared limit is worse
  - Having no limit is worse
  - Both are about the same
answer: >-
  The shared limit is worse. Slow scans take nearly all 44 places, so CRM calls must wait or are refused.
  With no limit, the CRM calls succeed, and only the scans time out.
note: The CRM's access token lasts only 3 s here, so that it is renewed several times in a short run.
duration: 6s

settings:
  # A scan opens five times, so it takes 200 ms, and four slots finish 20 a second.
  tools.fault.storage.latency: 40ms
  tools.fault.storage.slots: 4
  crm.latency: 30ms
  crm.token.ttl: 3s
  crm.token.latency: 700ms
  tools.shared.wait: 250ms
  tools.database_lookup.wait: 250ms
  tools.file_scan.wait: 250ms
  tools.crm_lookup.wait: 250ms

load:
  - {name: crm-lookup, request: crm_lookup, vus: 20, think: 150ms, ramp: 1s, deadline: 2s}
  - {name: file-scan, request: file_scan, vus: 70, think: 100ms, ramp: 1s, deadline: 2s}
  - {name: db-lookup, request: database_lookup, vus: 10, think: 150ms, ramp: 1s, deadline: 2s}

windows:
  - {name: steady, from: 2s, to: 6s}

watch: [tools.shared, tools.file_scan, tools.storage, tools.crm_lookup]
show:
  - {figure: crm-lookup.goodput, per: crm-lookup.offered, label: crm_lookup success rate}
  - {figure: file-scan.goodput, per: file-scan.offered, label: file_scan success rate}
  - {figure: db-lookup.goodput, per: db-lookup.offered, label: database_lookup success rate}
  - {figure: file-scan.p99_ms, label: "file_scan p99, ms"}
  - {figure: db-lookup.p99_ms, label: "database_lookup p99, ms"}

variants:
  - name: no-limit
    role: broken
    title: No limit on calls
    settings: {tools.database_lookup.permits: 0, tools.file_scan.permits: 0, tools.crm_lookup.permits: 0}
  - name: shared-limit
    role: tempting
    title: One limit of 44 calls for all tools
    settings: {tools.database_lookup.permits: 0, tools.file_scan.permits: 0, tools.crm_lookup.permits: 0, tools.shared.permits: 44}
  - name: in-lock
    role: broken
    title: A limit for each tool; token renewed inside a lock
    settings: {tools.crm.token_refresh: in_lock}
  - name: bulkheads
    role: fixed
    title: A limit for each tool; token renewed outside the lock

diff:
  - broken: tools/internal/crm/token_in_lock.go
    fixed: tools/internal/crm/token_single_flight.go
    broken_lines: ["mu.Lock()", "Unlock()", "fresh()", "return", "}", "THE FLAW"]
    fixed_lines: ["c.cached()", "DoChan(", "usable()", "return", "}"]

code: [toollimits, flightcache]
chart: "crm-lookup: requests"

claims:
  - text: With no limit, the storage's queue grows to at least 8 times what the storage can work on at once
    measure: no-limit.tools.storage.peak_waiting
    per: no-limit.tools.storage.limit
    at_least: 8
  - text: With no limit, at most a quarter as many scans succeed as with a limit for each tool
    measure: no-limit.file-scan.goodput
    per: bulkheads.file-scan.goodput
    at_most: 0.25
  - text: With no limit, at least 95% of CRM calls still succeed
    measure: no-limit.crm-lookup.goodput
    per: no-limit.crm-lookup.offered
    at_least: 0.95
  - text: With one shared limit, at most 60% as many CRM calls succeed as with a limit for each tool
    measure: shared-limit.crm-lookup.goodput
    per: bulkheads.crm-lookup.goodput
    at_most: 0.6
  - text: With one shared limit, at most 60% as many database calls succeed as with a limit for each tool
    measure: shared-limit.db-lookup.goodput
    per: bulkheads.db-lookup.goodput
    at_most: 0.6
  - text: When the token is renewed inside the lock, the p99 of CRM calls is at least 70% of the time that a renewal takes
    measure: in-lock.crm-lookup.p99_ms
    per: in-lock.setting.crm.token.latency
    at_least: 0.7
  - text: When the token is renewed outside the lock, the p99 of CRM calls is at most half of that with the lock held
    measure: bulkheads.crm-lookup.p99_ms
    per: in-lock.crm-lookup.p99_ms
    at_most: 0.5
  - text: When the token is renewed outside the lock, the CRM gets exactly one renewal call at a time
    measure: bulkheads.crm.token.peak_in_use
    at_least: 1
    at_most: 1
  - text: With a limit for each tool, at least 95% of CRM calls succeed
    measure: bulkheads.crm-lookup.goodput
    per: bulkheads.crm-lookup.offered
    at_least: 0.95
  - text: With a limit for each tool, at least 95% of database calls succeed
    measure: bulkheads.db-lookup.goodput
    per: bulkheads.db-lookup.offered
    at_least: 0.95
  - text: With a limit for each tool, at least 14 scans succeed each second, of the 20 that the storage can finish
    measure: bulkheads.file-scan.goodput
    at_least: 14
  - text: With a limit for each tool, at least 95% of scans either succeed or are refused, and do not time out
    measure: [bulkheads.file-scan.goodput, bulkheads.file-scan.shed]
    per: bulkheads.file-scan.offered
    at_least: 0.95

full:
  duration: 30s
  windows:
    - {name: steady, from: 5s, to: 30s}
