#!/bin/sh
# Brings the compose stack up, uses it as a newcomer would, and takes it down.
# Run it as `make test-compose`. It needs Docker Compose and curl.
set -eu
cd "$(dirname "$0")/../.."

for program in docker curl; do
	command -v $program >/dev/null || { echo "test-compose needs $program" >&2 && exit 2; }
done
docker compose version
docker info >/dev/null

# A project, ports and settings of its own keep the test away from a stack in use.
project=headroom-test
port=${HEADROOM_TEST_FIRST_PORT:-28080}
export HEADROOM_NGINX_PORT="$port" HEADROOM_AUTH_PORT=$((port + 1)) HEADROOM_LAB_PORT=$((port + 2)) \
	HEADROOM_GRAFANA_PORT=$((port + 3)) HEADROOM_PROMETHEUS_PORT=$((port + 4)) \
	HEADROOM_JAEGER_PORT=$((port + 5)) HEADROOM_POSTGRES_PORT=$((port + 6)) HEADROOM_TOOLS_PORT=$((port + 7))
shop=http://127.0.0.1:$HEADROOM_NGINX_PORT
work=$(mktemp -d)
export HEADROOM_SETTINGS_FILE="$work/env"
# The services also get a proxy that answers nothing, which they must not use.
printf '%s\n' ORDER_POOL_SIZE=23 http_proxy=http://127.0.0.1:9 HTTP_PROXY=http://127.0.0.1:9 >"$HEADROOM_SETTINGS_FILE"

compose() {
	docker compose --progress quiet --project-name $project --file docker-compose.yml --env-file "$HEADROOM_SETTINGS_FILE" "$@"
}

finish() {
	status=$?
	if [ $status -ne 0 ]; then
		compose ps --all || true
		compose logs --tail 15 || true
		echo "FAILED: ${current:-}" >&2
	fi
	compose down --volumes --remove-orphans || status=1
	rm -rf "$work"
	exit $status
}
trap finish EXIT
trap 'exit 130' HUP INT TERM

step() { current=$1 && echo "== $1"; }
fetch() { curl --silent --show-error --noproxy '*' --max-time 10 "$@"; }

# has TEXT PATTERN...
has() {
	text=$1 && shift
	for pattern; do
		printf '%s\n' "$text" | grep -Eq -- "$pattern" || { printf 'no %s in: %.500s\n' "$pattern" "$text" >&2 && return 1; }
	done
}

# by TIME COMMAND... repeats a command until it succeeds. TIME is in seconds since 1970.
by() {
	deadline=$1 && shift
	until "$@" 2>"$work/why"; do
		[ "$(date +%s)" -lt "$deadline" ] || { cat "$work/why" >&2 && return 1; }
		sleep 1
	done
}
within() { seconds=$1 && shift && by $(($(date +%s) + seconds)) "$@"; }

has_series() {
	has "$(fetch "http://127.0.0.1:$HEADROOM_PROMETHEUS_PORT/api/v1/query" --data-urlencode "query=$1")" '"value":\[[0-9.]+,"[0-9]' ||
		{ echo "for the query $1" >&2 && return 1; }
}

# Each query of the home dashboard's panels, with Grafana's variables filled in.
home_has_data() {
	sed -n '/"panels"/,/^  \]/s/^ *"expr": "\(.*\)",\{0,1\}$/\1/p' deploy/grafana/dashboards/home.json |
		sed -e 's/\\"/"/g' -e 's/\\u003e/>/g' -e 's/\\u003c/</g' \
			-e 's/[$]__rate_interval/4s/g' -e 's/[$]__interval/1s/g' >"$work/queries"
	[ -s "$work/queries" ] || { echo "home.json has no queries" >&2 && return 1; }
	while read -r query; do
		has_series "$query" || return 1
	done <"$work/queries"
}

trace_is_whole() {
	spans=$(fetch "http://127.0.0.1:$HEADROOM_JAEGER_PORT/api/v3/traces/$trace")
	for service in order auth payment; do
		has "$spans" "\"service.name\",\"value\":[{]\"stringValue\":\"$service\"" || return 1
	done
	has "$spans" '"POST /api/orders"' 'INSERT INTO orders'
}

# confirm LAB runs a lab, and twice more at most while a busy machine leaves it inconclusive.
confirm() {
	for _ in 1 2 3; do
		verdict=0
		compose exec -T lab lab run "$1" >"$work/run" || verdict=$?
		cat "$work/run"
		[ "$verdict" -eq 3 ] || break
	done
	return "$verdict"
}

order_is_paid() { has "$(fetch "$shop/api/orders/$id" -H "Authorization: Bearer $token")" '"status":"paid"'; }
order_address() { docker inspect --format '{{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}' "$(compose ps --quiet order)"; }

step "The stack builds and becomes healthy"
compose down --volumes --remove-orphans
compose up --build --wait --wait-timeout 300
healthy=$(date +%s)
has "$(compose logs lab)" "Grafana +http://127.0.0.1:$HEADROOM_GRAFANA_PORT"
fetch --fail "http://127.0.0.1:$HEADROOM_GRAFANA_PORT/api/health" >/dev/null

step "The panels have data within 15 s"
by $((healthy + 15)) has_series 'rate(headroom_load_requests_total{outcome="good"}[5s]) > 0'
by $((healthy + 15)) home_has_data
by $((healthy + 15)) has_series 'pg_up == 1'

step "A setting in the env file reaches its service"
has_series 'headroom_gate_limit{stack="live",service="order",resource="db"} == 23'

step "An order goes through nginx"
token=$(fetch --fail "http://127.0.0.1:$HEADROOM_AUTH_PORT/api/sessions" -d '{"user":"demo1","password":"demo"}' | cut -d'"' -f4)
trace=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
order=$(fetch "$shop/api/orders" -H "Authorization: Bearer $token" -H "traceparent: 00-$trace-0000000000000001-01" \
	-H "Idempotency-Key: $trace" -d '{"items":[{"sku":"SKU-1","quantity":2}]}')
has "$order" '"status":"paid"'
id=$(echo "$order" | sed 's/.*"id":\([0-9]*\).*/\1/')

step "Jaeger has its trace across order, auth, payment and SQL"
within 20 trace_is_whole

step "The console's controls need the token in its link"
console=http://127.0.0.1:$HEADROOM_LAB_PORT
has "$(fetch "$console/api/state")" '"resource":"db"' '"locked":true'
has "$(fetch -X PATCH "$console/api/settings" -d '{"loyalty.latency":"21ms"}')" '"status":401'
fetch --fail -X PATCH "$console/api/settings" -d '{"loyalty.latency":"21ms"}' \
	-H "Authorization: Bearer $(compose logs lab | sed -n 's/.*#token=//p')" >/dev/null
has "$(compose exec -T lab lab diagnose --json)" '"cause":"healthy"'

step "A tool answers from the CRM"
has "$(fetch "http://127.0.0.1:$HEADROOM_TOOLS_PORT/mcp" -H 'Content-Type: application/json' -H 'Accept: application/json, text/event-stream' \
	-d '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"crm_lookup","arguments":{"id":1}}}')" structuredContent

step "nginx answers for order while it is gone, and finds it at a new address"
old=$(order_address)
compose rm --stop --force order
has "$(fetch --include "$shop/health")" 'application/problem\+json' '"status":50[24]'
squatter=$(compose run --detach --no-deps auth sleep 300) # takes the address that order left
compose up --no-deps --wait order
[ "$(order_address)" != "$old" ] || { echo "order came back at its old address, $old" >&2 && exit 1; }
docker rm --force "$squatter" >/dev/null
within 5 order_is_paid

step "tx-scope is confirmed, shows in Prometheus and leaves a report"
confirm tx-scope
has_series 'max_over_time(headroom_gate_waiting{stack="lab",service="order",resource="db"}[5m]) > 10'
report=$(grep -Eo "http://127.0.0.1:$HEADROOM_LAB_PORT/reports/[^ ]+html" "$work/run")
has "$(fetch --fail "$report")" '<html' tx-scope

step "Three replicas start together, share the load, are all scraped and all take a setting"
compose rm --stop --force order
compose up --no-deps --wait --scale order=3 order
within 30 has_series 'count(up{stack="live",service="order"} == 1) == 3'
compose exec -T lab lab set order.pool.size=11
within 10 has_series 'count(headroom_gate_limit{stack="live",service="order",resource="db"} == 11) == 3'
within 10 has_series 'count(rate(http_server_request_duration_seconds_count{stack="live",http_route="/api/orders"}[5s]) > 0) == 3'
for _ in $(seq 60); do
	fetch --fail "$shop/api/orders/1/receipt" >/dev/null # nothing else asks for receipts
done
within 10 has_series 'count(http_server_request_duration_seconds_count{stack="live",http_route="/api/orders/:id/receipt"} >= 5) == 3'
has "$(compose exec -T lab lab diagnose --json)" '"cause":"healthy"'
compose exec -T lab lab audit
compose up --no-deps --wait --scale order=1 order

step "The replicas lab is confirmed on the shared PostgreSQL"
confirm replicas

step "An exercise is graded in the workshop container"
desk=.headroom/test-workshop-$$
learner() { compose run --rm -T --user "$(id -u):$(id -g)" workshop lab "$@" --workshop "$desk"; }
learner exercise tx-scope >/dev/null
has "$(learner check tx-scope || true)" 'still held for [0-9]{3} ms' FAIL
rm -r "$desk"

step "No container has restarted or run out of memory"
for container in $(compose ps --all --quiet); do
	has "$(docker inspect --format '{{.Name}} {{.State.Status}} {{.RestartCount}} {{.State.OOMKilled}}' "$container")" ' running 0 false$'
done

step "The console and the shop come up while Grafana's port is taken"
compose down
squatter=$(compose run --detach --no-deps --publish "127.0.0.1:$HEADROOM_GRAFANA_PORT:3000" auth sleep 300)
has "$(compose up --detach 2>&1 || true)" "$HEADROOM_GRAFANA_PORT"
within 30 fetch --fail "$console/health"
order_is_paid
docker rm --force "$squatter" >/dev/null

step "The order, its charge and the report survive down and up"
compose down
compose up --wait --wait-timeout 300
order_is_paid
compose exec -T lab lab audit
fetch --fail "$report" >/dev/null

echo "The compose stack passed."
