package dashboards

import (
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

// copyName is the blank that `lab copy` fills with the program's name.
const copyName = "{{name}}"

// ForCopy returns the JSON of a copy's dashboard. It needs only a scrape of the copy, under a job of
// the program's name, and lets the viewer choose the data source.
func ForCopy() ([]byte, error) {
	builder := dashboard.NewDashboardBuilder(copyName) //nolint:staticcheck // The classic schema is the one that every Grafana reads from a file.
	builder.Uid(copyName).Description("Is the service keeping up, and if not, what has run out?").
		Time("now-1h", "now").Refresh("30s").Tooltip(dashboard.DashboardCursorSyncCrosshair).
		WithVariable(dashboard.NewDatasourceVariableBuilder("datasource").Label("Data source").Type(*source.Type))
	return finish(builder, copyRows(), common.DataSourceRef{Type: source.Type, Uid: new("${datasource}")})
}

// own selects a metric of the copy.
func own(metric string, matchers ...string) string {
	return metric + "{" + strings.Join(append([]string{`job="` + copyName + `"`}, matchers...), ", ") + "}"
}

func copyRows() []row {
	const (
		s         = asScraped
		requests  = "http_server_request_duration_seconds"
		notProbes = `http_route!~"/health|/ready"`
		resource  = "{{resource}}"
	)
	eachReplica := func(expr string) line { return line{legend: "{{instance}}", expr: expr} }
	gateRate := func(counter string) string { return s.rate("resource", own(counter)) }
	return []row{
		across(8,
			chart("Answers", perSecond,
				"By status, without health checks. Under overload 503 is the healthy answer. A 200 that is aborted is a stream that broke.",
				line{legend: "{{http_response_status_code}} {{error_type}}", expr: s.rate("http_response_status_code, error_type", own(requests+"_count", notProbes))}),
			chart("Latency", seconds,
				"The p95 of each route. Look for a route that slows although it never uses the slow thing.",
				line{legend: "{{http_route}}", expr: s.quantile(0.95, "http_route", own(requests+"_bucket", notProbes)), exemplars: true}),
			chart("Replicas that answer", count,
				"Those whose metrics Prometheus can read. The other panels show nothing of the rest.",
				line{legend: "up", expr: s.current("job", own("up"))}).Decimals(0)),
		across(8,
			chart("How full every gate is", share,
				"Slots held as a share of the limit, on the fullest replica. The first to reach 100% is the bottleneck; later ones are often its victims.",
				line{legend: resource, expr: "max by (resource) (" + ratio(s.inStep(own("headroom_gate_in_use_peak")), own("headroom_gate_limit")) + ")"}).AxisSoftMax(1),
			chart("Callers waiting at each gate", count,
				"Zero when there is headroom. A queue that grows steadily means that more arrive than the gate can serve.",
				line{legend: resource, expr: s.peak("resource", own("headroom_gate_waiting_peak"))}).AxisSoftMax(10),
			chart("Rejections at each gate", perSecond,
				"Callers that got no slot. This names the gate behind the 503s.",
				line{legend: resource, expr: gateRate("headroom_gate_rejections_total")}).AxisSoftMax(1)),
		across(8,
			chart("Mean hold time", seconds,
				"A gate's limit divided by this is the most that it can serve in a second.",
				line{legend: resource, expr: ratio(gateRate("headroom_gate_hold_seconds_sum"), gateRate("headroom_gate_hold_seconds_count"))}),
			chart("Failed calls and retries", perSecond,
				"Calls to each dependency that were shed, failed or timed out. Dashed lines are retries, which add load to what is already failing.",
				line{legend: resource, expr: s.rate("resource", own("headroom_dependency_calls_total", `outcome=~"shed|failed|timeout|deadline"`))},
				line{legend: resource + " retries", expr: gateRate("headroom_dependency_retries_total"), style: style{dashed}}).AxisSoftMax(1),
			chart("Breaker state", "none",
				"While a breaker is open, timeouts should stop and 503s take their place. It probes before it closes.",
				line{legend: resource, expr: s.worst("resource", own("headroom_dependency_breaker_state"))}).
				Max(2).Decimals(0).LineInterpolation(common.LineInterpolationStepAfter).Mappings(breakerStates())),
		across(8,
			chart("Leaked connections", perSecond,
				"Connections held past pool.leak_threshold. /debug/leaks on the admin port says by which code.",
				eachReplica(s.rate("instance", own("headroom_pool_leaks_total")))),
			chart("Oldest pending order", seconds,
				"A few seconds is normal. A line that keeps rising is an order that the reconciler cannot finish, and the log names it.",
				line{legend: "age", expr: s.worst("job", own("headroom_orders_oldest_pending_seconds"))}),
			chart("Orders that need review", count,
				"The reconciler cannot tell whether these were charged. A person must ask the payment provider.",
				line{legend: "orders", expr: s.worst("job", own("headroom_orders_needing_review"))}).Decimals(0)),
		across(8,
			chart("CPU", share,
				"100% is one core. Low CPU with high latency means that requests are waiting and not working.",
				eachReplica(s.rate("instance", own("process_cpu_seconds_total")))),
			chart("Memory", bytes,
				"Resident memory. Every queued request keeps a stack and buffers.",
				eachReplica(s.peak("instance", own("process_resident_memory_bytes")))),
			chart("Goroutines", count,
				"About one for each connection and call in flight. A line that stays up after the load has gone is a leak.",
				eachReplica(s.peak("instance", own("go_goroutines"))))),
	}
}
