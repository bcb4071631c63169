-- Arguments: SEED read FIRST_ID LAST_ID [TOKEN], or SEED checkout TOKEN.
-- At the end it writes the requests a second and the number of failures to stderr.
local seed, kind, first, last, token
local sent = 0

function init(args)
  seed, kind = args[1], args[2]
  math.randomseed(tonumber(seed))
  if kind == "read" then
    first, last, token = tonumber(args[3]), tonumber(args[4]), args[5]
  else
    token = args[3]
  end
  wrk.headers["Authorization"] = token and "Bearer " .. token
end

function request()
  if kind == "read" then
    return wrk.format("GET", "/api/orders/" .. math.random(first, last))
  end
  sent = sent + 1
  wrk.headers["Idempotency-Key"] = string.format("%08x-%s-%d", math.random(0, 2 ^ 31 - 1), seed, sent)
  return wrk.format("POST", "/api/orders", nil, '{"items":[{"sku":"SKU-' .. 1 + sent % 1000 .. '","quantity":1}]}')
end

function done(summary)
  local e = summary.errors
  io.stderr:write(summary.requests / summary.duration * 1e6, " ", e.connect + e.read + e.write + e.status + e.timeout, "\n")
end
