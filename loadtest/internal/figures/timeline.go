package figures

import (
	"slices"
	"strings"
	"time"

	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

// step is the time that one point of a chart covers.
func (r *Recording) step() time.Duration {
	if r.plan.Duration <= 30*time.Second {
		return time.Second / 2
	}
	return time.Second
}

// Timeline charts every stream and the given gates from start to end.
func (r *Recording) Timeline(gates []string) []result.Series {
	step := r.step()
	var steps []spec.Window
	for from := time.Duration(0); from+step <= r.plan.Duration; from += step {
		steps = append(steps, spec.Window{From: from, To: from + step})
	}

	var all []result.Series
	add := func(s result.Series, value func(i int) *float64) {
		s.Step = step.Seconds()
		for i := range steps {
			s.Values = append(s.Values, value(i))
		}
		if slices.ContainsFunc(s.Values, func(v *float64) bool { return v != nil }) {
			all = append(all, s)
		}
	}

	for stream, s := range r.plan.Streams {
		var t []result.Traffic
		for _, w := range steps {
			t = append(t, r.Measured(stream, w))
		}
		line := func(chart, name, figure string) {
			series := result.Series{Chart: s.Name + ": " + chart, Name: name, Unit: spec.Unit(figure), Reference: figure == "offered"}
			add(series, func(i int) *float64 { return streamFigures[figure](t[i]) })
		}
		for _, figure := range []string{"offered", "goodput", "shed", "pending", "failed"} {
			line("requests", figure, figure)
		}
		line("latency", "p50", "p50_ms")
		line("latency", "p99", "p99_ms")
	}

	for _, gate := range gates {
		service, resource, _ := strings.Cut(gate, ".")
		read := func(figure string, i int) *float64 { return gateFigures[figure](r.view(service, resource, steps[i])) }
		unit := spec.GateUnit(gate)
		add(result.Series{Chart: gate, Name: "in use", Unit: unit}, func(i int) *float64 { return read("mean_in_use", i) })
		add(result.Series{Chart: gate, Name: "waiting", Unit: unit}, func(i int) *float64 { return read("mean_waiting", i) })
		add(result.Series{Chart: gate, Name: "limit", Unit: unit, Reference: true}, func(i int) *float64 {
			if limit := read("limit", i); limit != nil && *limit > 0 {
				return limit
			}
			return nil // unlimited, which a line at zero would misstate
		})
	}
	return all
}
