# Run it with: promtool test rules deploy/alerts_test.yml
# Each case lists every alert that fires.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: all is well, but for a restart, a short outage, a few refusals and another job's trouble
    interval: 1m
    input_series:
      - series: 'up{job="{{name}}", instance="a"}'
        values: 1 1 0 1x12
      - series: 'up{job="{{name}}-other", instance="b"}'
        values: 0x15
      - series: 'http_server_request_duration_seconds_count{job="{{name}}", instance="a", http_route="/api", http_response_status_code="200"}'
        values: 0+1000x15
      - series: 'http_server_request_duration_seconds_count{job="{{name}}", instance="a", http_route="/api", http_response_status_code="503"}'
        values: 0+10x15
      - series: 'http_server_request_duration_seconds_count{job="{{name}}", instance="a", http_route="/api", http_response_status_code="500"}'
        values: 0+1x15
      - series: 'http_server_request_duration_seconds_count{job="{{name}}", instance="a", http_route="/api", http_response_status_code="404"}'
        values: 0+500x15
      - series: 'http_server_request_duration_seconds_count{job="{{name}}", instance="a", http_route="/api", http_response_status_code="200", error_type="client_left"}'
        values: 0+500x15
      - series: 'http_server_request_duration_seconds_count{job="{{name}}", instance="a", http_route="/ready", http_response_status_code="503"}'
        values: 0+500x15
      - series: 'headroom_gate_in_use{job="{{name}}", instance="a", resource="db"}'
        values: 8 8 32 32 8x11
      - series: 'headroom_gate_limit{job="{{name}}", instance="a", resource="db"}'
        values: 32x15
      - series: 'headroom_gate_in_use{job="{{name}}", instance="a", resource="unlimited"}'
        values: 500x15
      - series: 'headroom_gate_limit{job="{{name}}", instance="a", resource="unlimited"}'
        values: 0x15
      - series: 'headroom_dependency_breaker_state{job="{{name}}", instance="a", resource="payment"}'
        values: 0 2 0x13
      - series: 'headroom_pool_leaks_total{job="{{name}}", instance="a"}'
        values: 3 3 0x13
      - series: 'headroom_orders_oldest_pending_seconds{job="{{name}}", instance="a"}'
        values: 0 30 90 0x12
      - series: 'headroom_orders_needing_review{job="{{name}}", instance="a"}'
        values: 0x15
    promql_expr_test:
      - expr: count by (alertname) (count_over_time(ALERTS{alertstate="firing"}[15m]))
        eval_time: 15m
        exp_samples: []

  - name: a replica does not answer
    interval: 1m
    input_series:
      - series: 'up{job="{{name}}", instance="a"}'
        values: 1 0x14
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{alertname="ServiceDown"}', value: 1}]

  - name: no replica is listed
    interval: 1m
    input_series:
      - series: 'up{job="{{name}}-other", instance="b"}'
        values: 1x15
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{alertname="ServiceDown"}', value: 1}]

  - name: a tenth of the requests are shed
    interval: 1m
    input_series:
      - series: 'up{job="{{name}}", instance="a"}'
        values: 1x15
      - series: 'http_server_request_duration_seconds_count{job="{{name}}", instance="a", http_route="/api", http_response_status_code="200"}'
        values: 0+1000x15
      - series: 'http_server_request_duration_seconds_count{job="{{name}}", instance="a", http_route="/api", http_response_status_code="503"}'
        values: 0+110x15
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{alertname="Shedding"}', value: 1}]

  - name: requests fail, among many health checks
    interval: 1m
    input_series:
      - series: 'up{job="{{name}}", instance="a"}'
        values: 1x15
      - series: 'http_server_request_duration_seconds_count{job="{{name}}", instance="a", http_route="/api", http_response_status_code="200"}'
        values: 0+1000x15
      - series: 'http_server_request_duration_seconds_count{job="{{name}}", instance="a", http_route="/api", http_response_status_code="504"}'
        values: 0+20x15
      - series: 'http_server_request_duration_seconds_count{job="{{name}}", instance="a", http_route="/health", http_response_status_code="200"}'
        values: 0+9000x15
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{alertname="RequestsFailing"}', value: 1}]

  - name: streams break after their first byte
    interval: 1m
    input_series:
      - series: 'up{job="{{name}}", instance="a"}'
        values: 1x15
      - series: 'http_server_request_duration_seconds_count{job="{{name}}", instance="a", http_route="/api", http_response_status_code="200"}'
        values: 0+1000x15
      - series: 'http_server_request_duration_seconds_count{job="{{name}}", instance="a", http_route="/api", http_response_status_code="200", error_type="aborted"}'
        values: 0+20x15
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{alertname="RequestsFailing"}', value: 1}]

  - name: the pool stays full
    interval: 1m
    input_series:
      - series: 'up{job="{{name}}", instance="a"}'
        values: 1x15
      - series: 'headroom_gate_in_use{job="{{name}}", instance="a", resource="db"}'
        values: 32 32 32 32 32 32 30 32x8
      - series: 'headroom_gate_limit{job="{{name}}", instance="a", resource="db"}'
        values: 32x15
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{alertname="GateFull"}', value: 1}]

  - name: a breaker probes and opens again
    interval: 1m
    input_series:
      - series: 'up{job="{{name}}", instance="a"}'
        values: 1x15
      - series: 'headroom_dependency_breaker_state{job="{{name}}", instance="a", resource="payment"}'
        values: 0 2 1 2 1 2 1 2 1 2 1
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{alertname="BreakerOpen"}', value: 1}]

  - name: one connection leaks
    interval: 1m
    input_series:
      - series: 'up{job="{{name}}", instance="a"}'
        values: 1x15
      - series: 'headroom_pool_leaks_total{job="{{name}}", instance="a"}'
        values: 0x5 1x9
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{alertname="ConnectionsLeaked"}', value: 1}]

  - name: an order stays pending, and two replicas see it
    interval: 1m
    input_series:
      - series: 'up{job="{{name}}", instance="a"}'
        values: 1x15
      - series: 'headroom_orders_oldest_pending_seconds{job="{{name}}", instance="a"}'
        values: 0+60x15
      - series: 'headroom_orders_oldest_pending_seconds{job="{{name}}", instance="b"}'
        values: 0+60x15
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{alertname="OrderPendingTooLong"}', value: 1}]

  - name: an order needs a person
    interval: 1m
    input_series:
      - series: 'up{job="{{name}}", instance="a"}'
        values: 1x15
      - series: 'headroom_orders_needing_review{job="{{name}}", instance="a"}'
        values: 0 1x14
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{alertname="OrdersNeedReview"}', value: 1}]
