# The thresholds are starting points. An alert is for one replica. Those on orders are for the whole
# service, since every replica reports the same database.
groups:
  - name: "{{name}}"
    rules:
      - alert: ServiceDown
        expr: up{job="{{name}}"} == 0 or absent(up{job="{{name}}"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Prometheus cannot read the metrics of {{name}}, so no other alert can fire for this replica.

      - alert: Shedding
        expr: |
          sum by (job, instance) (rate(http_server_request_duration_seconds_count{job="{{name}}", http_route!~"/health|/ready", http_response_status_code="503"}[5m]))
          / sum by (job, instance) (rate(http_server_request_duration_seconds_count{job="{{name}}", http_route!~"/health|/ready"}[5m]))
          > 0.05
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: More than 5% of requests get 503. headroom_gate_rejections_total says which gate refuses them.

      # A stream that breaks has sent its 200 already, and is known by the error type "aborted".
      - alert: RequestsFailing
        expr: |
          sum by (job, instance) (
            rate(http_server_request_duration_seconds_count{job="{{name}}", http_route!~"/health|/ready", http_response_status_code=~"5..", http_response_status_code!="503"}[5m])
            or rate(http_server_request_duration_seconds_count{job="{{name}}", error_type="aborted"}[5m])
          )
          / sum by (job, instance) (rate(http_server_request_duration_seconds_count{job="{{name}}", http_route!~"/health|/ready"}[5m]))
          > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: More than 1% of requests fail, not counting those that are shed. The log has the cause.

      # A limit of 0 is no limit.
      - alert: GateFull
        expr: avg_over_time(headroom_gate_in_use{job="{{name}}"}[2m]) / (headroom_gate_limit{job="{{name}}"} > 0) > 0.9
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: More than 90% of the slots of {{ $labels.resource }} are held. Look at the hold time before you raise the limit.

      # 1 is probing and 2 is open. A breaker goes back and forth between them until the dependency is well.
      - alert: BreakerOpen
        expr: headroom_dependency_breaker_state{job="{{name}}"} > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Calls to {{ $labels.resource }} keep failing, so its breaker refuses them.

      - alert: ConnectionsLeaked
        expr: increase(headroom_pool_leaks_total{job="{{name}}"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A database connection was held past pool.leak_threshold. /debug/leaks on the admin port says by which code.

      - alert: OrderPendingTooLong
        expr: max by (job) (headroom_orders_oldest_pending_seconds{job="{{name}}"}) > 300
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: An order has waited more than 5 minutes for the outcome of its payment. The log names it.

      - alert: OrdersNeedReview
        expr: max by (job) (headroom_orders_needing_review{job="{{name}}"}) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: The reconciler cannot tell whether an order was charged. A person must ask the payment provider.
