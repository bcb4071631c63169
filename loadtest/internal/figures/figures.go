// Package figures turns what was seen of one variant of a lab, a Recording, into the figures that a lab
// file names and the series that a report charts.
package figures

import (
	"slices"
	"strings"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

// A new figure is one line in one of the tables of this package, its name in spec/figures.go,
// its unit in spec/units.go, and a row in docs/writing-a-lab.md.

var streamFigures = map[string]func(result.Traffic) *float64{
	"offered":     func(t result.Traffic) *float64 { return &t.Offered },
	"goodput":     func(t result.Traffic) *float64 { return &t.Goodput },
	"p50_ms":      func(t result.Traffic) *float64 { return t.P50MS },
	"p95_ms":      func(t result.Traffic) *float64 { return t.P95MS },
	"p99_ms":      func(t result.Traffic) *float64 { return t.P99MS },
	"shed":        func(t result.Traffic) *float64 { return &t.Shed },
	"pending":     func(t result.Traffic) *float64 { return &t.Pending },
	"failed":      func(t result.Traffic) *float64 { return &t.Failed },
	"shed_p99_ms": func(t result.Traffic) *float64 { return t.ShedP99MS },
}

var gateFigures = map[string]func(view) *float64{
	"limit":        func(v view) *float64 { return v.last("headroom_gate_limit") },
	"peak_in_use":  func(v view) *float64 { return v.peak("headroom_gate_in_use") },
	"peak_waiting": func(v view) *float64 { return v.peak("headroom_gate_waiting") },
	"mean_in_use":  func(v view) *float64 { return v.mean("headroom_gate_in_use") },
	"mean_waiting": func(v view) *float64 { return v.mean("headroom_gate_waiting") },
	"hold_ms":      func(v view) *float64 { return v.meanMS("headroom_gate_hold_seconds") },
	"wait_ms":      func(v view) *float64 { return v.meanMS("headroom_gate_wait_seconds") },
	"throughput":   func(v view) *float64 { return v.rate("headroom_gate_hold_seconds_count") },
	"rejected":     func(v view) *float64 { return v.rate("headroom_gate_rejections_total") },
	"oldest_ms":    func(v view) *float64 { return ratio(v.peak("headroom_gate_oldest_holder_seconds"), new(0.001)) },
	// Only a dependency's bulkhead has these.
	"calls":   func(v view) *float64 { return v.rate("headroom_dependency_calls_total") },
	"breaker": func(v view) *float64 { return v.peak("headroom_dependency_breaker_state") },
}

var serviceFigures = map[string]func(view) *float64{
	"goroutines":          func(v view) *float64 { return v.peak("go_goroutines") },
	"threads":             func(v view) *float64 { return v.peak("go_threads") },
	"descriptors":         func(v view) *float64 { return v.peak("process_open_fds") },
	"memory_mb":           func(v view) *float64 { return ratio(v.peak("process_resident_memory_bytes"), new(1e6)) },
	"cpu":                 func(v view) *float64 { return v.rate("process_cpu_seconds_total") },
	"connections_opened":  func(v view) *float64 { return v.rate("headroom_pool_connections_opened_total") },
	"connections_refused": func(v view) *float64 { return v.rate("headroom_pool_connections_refused_total") },
	"pings":               func(v view) *float64 { return v.rate("headroom_pool_pings_total") },
	"runnable":            func(v view) *float64 { return v.mean("go_sched_goroutines_runnable_goroutines") },
	"parked":              func(v view) *float64 { return v.mean("go_sched_goroutines_waiting_goroutines") },
	"in_syscall":          func(v view) *float64 { return v.mean("go_sched_goroutines_not_in_go_goroutines") },
}

// The facts that every run has.
const (
	ChargedTwice = "audit.charged_twice"
	Unmatched    = "audit.unmatched_charges"
	LeftPending  = "audit.pending"
	Crashes      = "audit.crashes"
)

// A Span is the part of a run that a figure comes from.
type Span int

// The spans.
const (
	AskedWindow Span = iota // the window in which the figure is read
	FirstWindow             // the lab's first, in which probes are taken
	WholeRun
	Unmeasured // none, since the figure follows from the plan
)

// Figure is something that can be read from a recording.
type Figure struct {
	Name string
	// Service is the one whose metrics the figure needs, if any.
	Service string
	Span    Span
	read    func(*Recording, spec.Window) *float64
}

// Of returns every figure that is measured under a load, with those of the named probes.
func Of(streams []spec.Stream, probes ...string) map[string]Figure {
	all := map[string]Figure{}
	add := func(name, service string, read func(*Recording, spec.Window) *float64) {
		all[name] = Figure{Name: name, Service: service, read: read}
	}
	for i, stream := range streams {
		for name, read := range streamFigures {
			add(stream.Name+"."+name, "", func(r *Recording, w spec.Window) *float64 { return read(r.Measured(i, w)) })
		}
		for name, read := range sampleFigures {
			add(stream.Name+"."+name, "", func(r *Recording, w spec.Window) *float64 { return read(r, i, w) })
		}
	}
	for _, name := range []string{ChargedTwice, Unmatched, LeftPending, Crashes} {
		all[name] = fact(name, WholeRun)
	}
	for _, probe := range probes {
		for _, name := range spec.Probes[probe] {
			all["inspect."+name] = fact("inspect."+name, FirstWindow)
		}
	}
	for name, read := range postgresFigures {
		add(Postgres+"."+name, Postgres, func(r *Recording, w spec.Window) *float64 { return read(r.view(Postgres, "", w)) })
	}
	for _, service := range catalog.Services {
		for name, read := range serviceFigures {
			add(service.Name+"."+name, service.Name, func(r *Recording, w spec.Window) *float64 {
				return read(r.view(service.Name, "", w))
			})
		}
	}
	for _, gate := range catalog.GateNames() {
		service, resource, _ := strings.Cut(gate, ".")
		for name, read := range gateFigures {
			add(gate+"."+name, service, func(r *Recording, w spec.Window) *float64 {
				return read(r.view(service, resource, w))
			})
		}
	}
	return all
}

// fact is a figure that AddFact records.
func fact(name string, span Span) Figure {
	return Figure{Name: name, Span: span, read: func(r *Recording, _ spec.Window) *float64 { return r.fact(name) }}
}

// FromPlan makes a figure that follows from the plan alone, such as a prediction.
func FromPlan(name string, value func(spec.Plan, spec.Window) *float64) Figure {
	return Figure{Name: name, Span: Unmeasured, read: func(r *Recording, w spec.Window) *float64 { return value(r.plan, w) }}
}

// Read returns a figure's value in a window, or nil if it has none.
func (r *Recording) Read(f Figure, w spec.Window) *float64 { return f.read(r, w) }

// Gate summarises a gate over a window.
func (r *Recording) Gate(name string, w spec.Window) result.Gate {
	service, resource, _ := strings.Cut(name, ".")
	v := r.view(service, resource, w)
	count := func(figure string) int {
		if value := gateFigures[figure](v); value != nil {
			return int(*value)
		}
		return 0
	}
	limit := count("limit")
	if limit > 0 && count("peak_in_use") > limit { // a limit that fell: the peak belongs with its highest value
		limit = int(slices.Max(v.readings("headroom_gate_limit", v.from)))
	}
	return result.Gate{
		Name: name, Limit: limit, PeakInUse: count("peak_in_use"), PeakWaiting: count("peak_waiting"),
		HoldMS: gateFigures["hold_ms"](v), WaitMS: gateFigures["wait_ms"](v),
		Unmeasured: len(v.scrapes) == 0, Sampled: len(v.peakReadings("headroom_gate_in_use")) == 0,
	}
}
