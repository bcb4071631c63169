package spec

// The figures that a lab can show and make claims about. A figure's full name is its subject, a dot and
// one of these, as in checkout.goodput or order.db.hold_ms. Package figures computes those that are
// measured, and run/predictions.go those that follow from the plan.
var (
	StreamFigures = []string{
		"offered", "goodput", "predicted_goodput", "p50_ms", "p95_ms", "p99_ms", "shed", "pending", "failed",
		"shed_p99_ms", "gateway_timeouts", "connect_p95_ms", "recovery_s",
	}
	GateFigures = []string{
		"limit", "peak_in_use", "peak_waiting", "mean_in_use", "mean_waiting", "hold_ms", "wait_ms", "throughput",
		"rejected", "oldest_ms", "calls", "breaker", "ceiling",
	}
	ServiceFigures = []string{
		"goroutines", "threads", "descriptors", "memory_mb", "cpu", "connections_opened", "connections_refused",
		"pings", "runnable", "parked", "in_syscall",
	}
	PostgresFigures = []string{"connections", "active", "idle", "idle_in_transaction", "lock_waits", "statement_ms", "block_read_ms"}
	AuditFigures    = []string{"charged_twice", "unmatched_charges", "pending", "crashes"}
)

// Probes are the ways in which a lab can look inside order, each with its figures. Their subject is "inspect".
var Probes = map[string][]string{
	"goroutines": {"same_line"},
	"blocked":    {"mutex_waits", "network_waits"},
	"leaks":      {"leak_reports"},
	"locks":      {"lock_queue", "lock_wait_ms"},
}
