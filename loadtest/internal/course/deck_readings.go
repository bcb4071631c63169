package course

import (
	"slices"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/render/chart"
)

// readings are a chart's figures as a table, with a row for each variant and a column for each window.
type readings struct {
	Title, Measure string
	Windows        []string
	Variants       []chart.Heading
}

func newReadings(c *chart.Chart) readings {
	if c == nil {
		return readings{}
	}
	table := readings{Title: c.Title, Measure: c.Measure}
	for _, panel := range c.Panels {
		table = table.with(panel.Heading)
	}
	return table
}

// with keeps the windows in the order of time, although a variant may have no figure in some of them.
func (r readings) with(variant chart.Heading) readings {
	r.Variants = append(r.Variants, variant)
	next := 0
	for _, reading := range variant.Readings {
		if !slices.Contains(r.Windows, reading.Window) {
			r.Windows = slices.Insert(r.Windows, next, reading.Window)
		}
		next = slices.Index(r.Windows, reading.Window) + 1
	}
	return r
}

// Row has the variant's figure in each window.
func (r readings) Row(variant chart.Heading) []string {
	row := slices.Repeat([]string{render.Absent}, len(r.Windows))
	for _, reading := range variant.Readings {
		row[slices.Index(r.Windows, reading.Window)] = reading.Figure
	}
	return row
}
