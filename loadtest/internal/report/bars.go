package report

import (
	"fmt"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
)

// bars draws the figures that a lab shows, for a question that no line over time answers, such as what the audit found.
type bars struct {
	Window   string
	Columns  int
	Variants []variantBars
}

type variantBars struct {
	Name, Role, Title string
	Bars              []bar
}

// A bar's Width is its share of the largest value that any variant has for the same figure.
type bar struct {
	Label string
	Value render.Cell
	Width string
}

// newBars draws the main window. It returns nil if that has no figures.
func newBars(variants []result.Variant) *bars {
	windows := make([]*result.Window, len(variants))
	b := &bars{Columns: min(len(variants), 4)}
	for i, v := range variants {
		b.Variants = append(b.Variants, variantBars{Name: v.Name, Role: v.Role, Title: v.Title})
		if len(v.Windows) > 0 {
			windows[i], b.Window = &v.Windows[0], windowTitle(&v.Windows[0])
		}
	}
	all := align(windows, windowFigures)
	if len(all) == 0 {
		return nil
	}
	for _, figures := range all {
		row, values := figureRow(figures), figures.values(func(f *result.Figure) *float64 { return f.Value })
		var largest float64
		for _, value := range values {
			if value != nil {
				largest = max(largest, *value)
			}
		}
		for i, value := range values {
			var share float64
			if value != nil && *value > 0 {
				share = *value / largest
			}
			b.Variants[i].Bars = append(b.Variants[i].Bars, bar{row.Label, row.Cells[i], fmt.Sprintf("%.1f%%", 100*share)})
		}
	}
	return b
}
