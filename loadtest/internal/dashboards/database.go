package dashboards

import "github.com/grafana/grafana-foundation-sdk/go/common"

func database() board {
	const (
		pool         = `{resource="db"}`
		orderPool    = `{service="order", resource="db"}`
		streams      = `{service="order", resource="streams"}`
		transactions = "headroom_pg_database_transactions_total"
	)
	statementTime := rate("statement", "headroom_pg_statement_seconds_total")
	return board{"database", "Database", "Is the pool full because PostgreSQL is busy, or because connections are held idle?", []row{
		across(9,
			chart("The pool", count,
				"In use at the limit, with callers waiting, is an exhausted pool. The next panel shows what those connections are doing.",
				line{legend: "{{service}} in use", expr: peak("service", "headroom_gate_in_use_peak"+pool)},
				line{legend: "{{service}} waiting", expr: peak("service", "headroom_gate_waiting_peak"+pool)},
				line{legend: "{{service}} limit", expr: peak("service", "headroom_gate_limit"+pool), style: style{dashed}},
			).ScaleDistribution(logScale()),
			stacked(chart("Connections by state", count,
				"From pg_stat_activity. Red is idle in transaction: the connection and its locks are held while PostgreSQL waits for the service.",
				line{legend: "{{state}}", expr: current("state", "headroom_pg_activity_connections")})).
				OverrideByName("active", style{color("green")}).
				OverrideByName("idle", style{color("#8e8e8e")}).
				OverrideByName("idle in transaction", style{color("red"), {Id: "custom.fillOpacity", Value: 90}}).
				OverrideByName("idle in transaction (aborted)", style{color("purple")})),
		across(8,
			chart("Holding and waiting for a connection", seconds,
				"The pool's size divided by the mean hold time is the most that it can serve in a second. Past that, waits grow.",
				line{legend: "{{service}} mean hold", expr: ratio(
					rate("service", "headroom_gate_hold_seconds_sum"+pool), rate("service", "headroom_gate_hold_seconds_count"+pool))},
				line{legend: "{{service}} p95 wait", expr: quantile(0.95, "service", "headroom_gate_wait_seconds_bucket"+pool), style: style{dashed}}),
			chart("Transaction duration", seconds,
				"A transaction far longer than its statements is waiting for something outside the database. "+
					"The mean counts a lone statement as a transaction, the exporter's included.",
				line{legend: "oldest open", expr: worst("job", "headroom_pg_activity_oldest_transaction_seconds")},
				line{legend: "mean", expr: ratio(rate("job", "headroom_pg_database_transaction_seconds_total"), rate("job", transactions))})),
		across(8,
			chart("Lock waits", count,
				"Connections blocked by another transaction's lock, counted once a second. A steady number means a hot row or a long transaction.",
				line{legend: "waiting for a lock", expr: current("job", "headroom_pg_activity_lock_waiters")}).AxisSoftMax(5),
			chart("Block read time", seconds,
				"Time in each second spent reading blocks that were not in shared buffers. "+
					"Zero while the data fits, and then the disk is not why statements are slow.",
				line{legend: "reading", expr: rate("job", "headroom_pg_database_block_read_seconds_total")}).AxisLabel("per second").AxisSoftMax(0.01)),
		across(8,
			chart("The lock queue", count,
				"When the sessions that wait for a lock reach the pool's limit, a lock has taken the whole pool. "+
					"If the oldest transaction, on the right axis, grows older at the same time, it is probably the head of the queue. lab diagnose names it.",
				line{legend: "sessions waiting for a lock", expr: current("job", "headroom_pg_activity_lock_waiters"), style: style{color("red")}},
				line{legend: "order's pool limit", expr: current("service", `headroom_gate_limit{service="order", resource="db"}`), style: style{color("green"), dashed}},
				line{legend: "oldest transaction", expr: worst("job", "headroom_pg_activity_oldest_transaction_seconds"), style: style{
					color("blue"),
					{Id: "unit", Value: seconds},
					{Id: "custom.axisPlacement", Value: common.AxisPlacementRight},
				}})),
		across(8,
			chart("Leaked connections", count,
				"In use rises in steps and never falls, and the oldest hold, on the right axis, grows by a second every second. "+
					"Requests have then ended and kept their connections. The leak report, in the log and at /debug/leaks, names the line.",
				line{legend: "{{service}} in use", expr: current("service", "headroom_gate_in_use"+pool)},
				line{legend: "{{service}} leak reports since the start", expr: current("service", "headroom_pool_leaks_total"), style: style{dashed}},
				line{legend: "{{service}} oldest hold", expr: worst("service", "headroom_gate_oldest_holder_seconds"+pool), style: style{
					{Id: "unit", Value: seconds},
					{Id: "custom.axisPlacement", Value: common.AxisPlacementRight},
				}})),
		across(8,
			chart("Connections and streams", count,
				"Streams should be open with almost no connection in use. If the pool is full while its oldest hold, on the right axis, "+
					"is as long as an answer, the streams are keeping their connections. Only streams that pass the gate streams are counted.",
				line{legend: "connections in use", expr: peak("service", "headroom_gate_in_use_peak"+orderPool), style: style{color("red")}},
				line{legend: "streams open", expr: peak("service", "headroom_gate_in_use_peak"+streams), style: style{color("green")}},
				line{legend: "limit on streams", expr: current("service", "headroom_gate_limit"+streams), style: style{color("green"), dashed}},
				line{legend: "oldest hold of a connection", expr: worst("service", "headroom_gate_oldest_holder_seconds"+orderPool), style: style{
					color("blue"),
					{Id: "unit", Value: seconds},
					{Id: "custom.axisPlacement", Value: common.AxisPlacementRight},
				}})),
		across(8,
			chart("Statement time", seconds,
				"Time in each second spent executing each statement, from pg_stat_statements. "+
					"If this stays low while the pool is full, the database is not the bottleneck.",
				line{legend: "{{statement}}", expr: statementTime + " > 0"}).AxisLabel("per second").Legend(ranking())),
		across(8,
			chart("Mean time of a statement", seconds,
				"Includes lock waits. One statement that slows alone has a bad plan or a hot row. If all slow together, the server is short of CPU or disk.",
				line{legend: "{{statement}}", expr: ratio(statementTime, rate("statement", "headroom_pg_statement_calls_total"))}).Legend(ranking())),
	}}
}
