package report

import (
	"math"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/render/chart"
	"headroom/loadtest/internal/result"
)

const (
	barWidth     = 10
	minHeadWidth = 12
)

// A strip is one column of a sweep's table.
type strip struct{ head, cells []string }

func (c strip) width() int {
	return text.LongestLineLen(strings.Join(slices.Concat(c.head, c.cells), "\n"))
}

// sweep prints a row for each value. Measurements that do not fit go to a further table.
func (s *screen) sweep(r *result.Result) {
	values := valueStrip(r.Sweep)
	table, used := []strip{values}, values.width()
	for i, m := range measurements(r.Variants) {
		next := measurementStrip(m, i == 0)
		if len(table) > 1 && used+len(gap)+next.width() > s.Width {
			s.strips(table)
			table, used = []strip{values}, values.width()
		}
		table, used = append(table, next), used+len(gap)+next.width()
	}
	s.strips(table)
	s.Line("")
	for _, l := range landmarks(r.Sweep) {
		s.Prose("", l.Text, render.Bold)
	}
	s.Prose("Rule: ", r.Sweep.Rule, nil)
}

func valueStrip(sweep *result.Sweep) strip {
	c := strip{head: render.Wrap(sweep.Setting, maxNameWidth)}
	width := 0
	for _, v := range sweep.Values {
		width = max(width, len(render.Number(v)))
	}
	for _, v := range sweep.Values {
		value := render.PadLeft(render.Number(v), width)
		if sweep.Knee != nil && *sweep.Knee == v {
			value += " ← knee"
		}
		c.cells = append(c.cells, value)
	}
	return c
}

func measurementStrip(m measurement, bars bool) strip {
	var numberWidth, restWidth int
	for i := range m.values {
		numberWidth = max(numberWidth, text.StringWidth(m.cell(i).Number))
		restWidth = max(restWidth, text.StringWidth(m.cell(i).Rest))
	}
	headWidth := minHeadWidth
	for word := range strings.FieldsSeq(m.title) {
		headWidth = max(headWidth, min(text.StringWidth(word), maxNameWidth))
	}
	c := strip{head: render.Wrap(m.title, headWidth)}
	for i, v := range m.values {
		figure := render.PadLeft(m.cell(i).Number, numberWidth) + render.PadRight(m.cell(i).Rest, restWidth)
		if bars && render.Finite(v) && *v > 0 {
			figure += " " + strings.Repeat("█", int(math.Round(*v/slices.Max(chart.Positive(m.values))*barWidth)))
		}
		c.cells = append(c.cells, figure)
	}
	return c
}

func (s *screen) strips(table []strip) {
	height := 0
	for _, c := range table {
		height = max(height, len(c.head))
	}
	s.Line("")
	for row := range height + len(table[0].cells) {
		var parts []string
		for _, c := range table {
			part := slices.Concat(make([]string, height-len(c.head)), c.head, c.cells)[row]
			if row < height {
				part = s.Paint(part, render.Bold)
			}
			parts = append(parts, render.PadRight(part, c.width()))
		}
		s.Line(strings.Join(parts, gap))
	}
}
