package report

import (
	"cmp"
	"slices"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/render/chart"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

// A curve is the page's plot of a sweep: a panel for each measurement, with one x axis.
type curve struct {
	Setting, Unit, Rule string
	Doubling            bool // each doubling of the setting takes the same width
	Landmarks           []landmark
	Marks               []mark
	XTicks              []chart.Flag
	Panels              []curvePanel
}

type mark struct {
	chart.Flag
	Kind string
}

type curvePanel struct {
	Curve              *curve
	Title, Class, Path string
	Y                  chart.Scale
	Points             []reading
	// Readings are the figures at the lowest value, the knee and the highest value.
	Readings []reading
}

type reading struct {
	chart.Point
	Figure, Value string
}

// Answers are goodput and p99, which show where the knee is.
func (c *curve) Answers() []curvePanel { return c.Panels[:2] }

// Causes are the other panels, which show why it is there.
func (c *curve) Causes() []curvePanel { return c.Panels[2:] }

func newCurve(r *result.Result) *curve {
	if !isSweep(r) {
		return nil
	}
	s := r.Sweep
	c := &curve{Setting: s.Setting, Unit: cmp.Or(spec.Unit("setting."+s.Setting), "count"), Rule: s.Rule, Landmarks: landmarks(s)}
	marked := slices.DeleteFunc(landmarks(s), func(l landmark) bool { return !render.Finite(l.value) })
	covered := slices.Clone(s.Values)
	for _, l := range marked {
		covered = append(covered, *l.value)
	}
	x := chart.SettingAxis(slices.Min(covered), slices.Max(covered))
	c.Doubling = x.Log
	const widerPlot = 0.9 // a letter takes less of a curve's plot than of a chart's
	var above, below chart.Lanes
	for _, l := range marked {
		c.Marks = append(c.Marks, mark{above.Flag(x.Place(*l.value), l.Kind, chart.TextWidth(l.Kind)), l.Kind})
	}
	for _, v := range s.Values {
		c.XTicks = append(c.XTicks, below.Flag(x.Place(v), render.Number(v), widerPlot*chart.TextWidth(render.Number(v))))
	}
	for _, m := range measurements(r.Variants) {
		p := newCurvePanel(m, s, x)
		p.Curve = c
		c.Panels = append(c.Panels, p)
	}
	return c
}

func newCurvePanel(m measurement, s *result.Sweep, x chart.Axis) curvePanel {
	y := chart.CurveAxis(m.unit, chart.Positive(m.values))
	p := curvePanel{Title: m.heading, Class: m.class, Y: chart.NewScale(y, m.unit, m.axis)}
	command := "M"
	for i, v := range m.values {
		if !render.Finite(v) {
			command = "M"
			continue
		}
		across, down := x.Place(s.Values[i]), 1-y.Place(max(*v, 0))
		p.Path += chart.Segment(command, across, down)
		command = "L"
		here := reading{chart.Point{X: chart.Percent(across), Y: chart.Percent(down)}, m.cell(i).String(), render.Number(s.Values[i])}
		p.Points = append(p.Points, here)
		if i == 0 || i == len(m.values)-1 || s.Knee != nil && *s.Knee == s.Values[i] {
			p.Readings = append(p.Readings, here)
		}
	}
	return p
}
