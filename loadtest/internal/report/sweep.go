package report

import (
	"cmp"
	"strings"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
)

// A measurement is one figure of the first window, at each value of a sweep.
type measurement struct {
	title, unit string
	values      []*float64
	// heading and axis are the title and the unit in full, for a page. class is the style of its line.
	heading, axis, class string
}

func (m measurement) cell(i int) render.Cell {
	switch {
	case !render.Finite(m.values[i]):
		return render.Cell{Number: render.Absent}
	case m.unit == "ms":
		return render.Duration(m.values[i])
	default:
		return render.Cell{Number: render.Number(*m.values[i]), Rest: m.unit}
	}
}

func isSweep(r *result.Result) bool {
	return r.Sweep != nil && len(r.Variants) > 0 && len(r.Sweep.Values) == len(r.Variants)
}

// measurements has goodput first.
func measurements(variants []result.Variant) []measurement {
	goodput := measurement{title: "goodput", unit: "/s", heading: "Goodput: answers that were right and on time", axis: "requests per second", class: "goodput"}
	p99 := measurement{title: "p99", unit: "ms", heading: "p99: 99 in 100 requests were faster", axis: "response time", class: "slowest"}
	windows := make([]*result.Window, len(variants))
	for i, v := range variants {
		// A variant that ended before its window has no goodput, which is not a goodput of zero.
		var measured *float64
		if len(v.Windows) > 0 {
			windows[i], measured = &v.Windows[0], &v.Goodput
		}
		goodput.values, p99.values = append(goodput.values, measured), append(p99.values, v.P99MS)
	}
	all := []measurement{goodput, p99}
	for _, gates := range align(windows, windowGates) {
		waiting := gates.values(func(g *result.Gate) *float64 {
			if g.Unmeasured {
				return nil
			}
			return new(float64(g.PeakWaiting))
		})
		all = append(all, measurement{
			title: "peak waiting at " + gates.name, values: waiting,
			heading: subjectOf(gates.name, "").title + ": most waiting at once", axis: "callers", class: "waiting",
		})
	}
	for _, figures := range align(windows, windowFigures) {
		values := figures.values(func(f *result.Figure) *float64 { return f.Value })
		m := measurement{title: cmp.Or(figures.first().Label, figures.name), values: values, class: "typical"}
		m.axis = cmp.Or(figures.first().Unit, "count")
		m.heading = strings.TrimSuffix(m.title, ", "+m.axis)
		if strings.HasPrefix(figures.name, "postgres.") {
			m.heading = "PostgreSQL: " + m.heading
		}
		all = append(all, m)
	}
	return all
}

// A landmark is a value of the setting that the reader should find on the curve.
type landmark struct {
	Kind, Text string
	value      *float64
}

func landmarks(s *result.Sweep) []landmark {
	all := []landmark{{"knee", "No knee: the rule is not met in this range", s.Knee}}
	if render.Finite(s.Knee) {
		all[0].Text = "Knee at " + s.Setting + " = " + render.Number(*s.Knee)
	}
	if g := s.Guide; g != nil && render.Finite(g.Value) {
		all = append(all, landmark{"guide", "Guide: " + cmp.Or(g.Label, g.Name) + " = " + render.Number(*g.Value), g.Value})
	}
	return all
}
