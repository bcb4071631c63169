package report

import (
	"cmp"
	"fmt"
	"slices"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

// A row has one cell for each variant.
type row struct {
	Label string
	Cells []render.Cell
	// Key marks the rows to read first.
	Key bool
}

// A group is the rows of one stream or gate. The further figures form a group with no name.
type group struct {
	Name string
	Rows []row
}

// A section is one window of the side-by-side table.
type section struct {
	Title  string
	Groups []group
}

// sections has the windows in order of time, and then the requests that ended outside them.
func sections(variants []result.Variant) []section {
	aligned := align(pointers(variants), variantWindows)
	slices.SortStableFunc(aligned, func(a, b across[result.Window]) int {
		return cmp.Or(cmp.Compare(a.first().From, b.first().From), cmp.Compare(a.first().To, b.first().To))
	})
	var all []section
	for _, windows := range aligned {
		s := section{Title: windowTitle(windows.first())}
		for _, streams := range align(windows.each, windowStreams) {
			if slices.ContainsFunc(streams.each, active) {
				s.Groups = append(s.Groups, streamGroup(measuredStreams(variants, windows, streams)))
			}
		}
		mixed := len(s.Groups) > 1
		for _, gates := range align(windows.each, windowGates) {
			for i, g := range gates.each {
				if g != nil && unmeasured(*g, crashedBy(variants[i], *windows.each[i])) {
					gates.each[i] = nil
				}
			}
			s.Groups = append(s.Groups, gateGroup(gates, mixed))
		}
		var further group
		for _, figures := range align(windows.each, windowFigures) {
			further.Rows = append(further.Rows, figureRow(figures))
		}
		if len(further.Rows) > 0 {
			s.Groups = append(s.Groups, further)
		}
		all = append(all, s)
	}
	if outside := outsideSection(variants); len(outside.Groups) > 0 {
		all = append(all, outside)
	}
	return all
}

func windowTitle(w *result.Window) string {
	return fmt.Sprintf("%s, %s to %s s", w.Name, render.Number(w.From), render.Number(w.To))
}

// unmeasured also knows the zeros of a dead service in a result that was saved without the mark.
func unmeasured(g result.Gate, crashed bool) bool {
	return g.Unmeasured || crashed && g == result.Gate{Name: g.Name}
}

// gateGroup is told whether several streams ran, since a quick one lowers the mean hold of a slow one.
func gateGroup(gates across[result.Gate], mixed bool) group {
	hold := "mean hold"
	if mixed {
		hold = "overall mean hold"
	}
	peak := func(n int, exact bool) string {
		if exact {
			return render.Number(float64(n))
		}
		return "≥" + render.Number(float64(n))
	}
	return group{gates.name, []row{
		gates.row("peak "+spec.GateUnit(gates.name), func(g *result.Gate) render.Cell {
			if g.Limit == 0 {
				return render.Cell{Number: peak(g.PeakInUse, !g.Sampled), Rest: " of ∞"}
			}
			return render.Cell{Number: peak(g.PeakInUse, !g.Sampled || g.PeakInUse >= g.Limit), Rest: " of " + render.Number(float64(g.Limit))}
		}),
		gates.row("peak queue length", func(g *result.Gate) render.Cell { return render.Cell{Number: peak(g.PeakWaiting, !g.Sampled)} }),
		gates.row(hold, func(g *result.Gate) render.Cell { return render.Duration(g.HoldMS) }),
	}}
}

func figureRow(figures across[result.Figure]) row {
	return figures.row(figureLabel(figures.first()), func(f *result.Figure) render.Cell {
		switch {
		case f.Value == nil:
			return render.Cell{Number: render.Absent}
		case isCounted(f.Unit):
			return render.Cell{Number: render.Number(*f.Value)}
		}
		return quantity(*f.Value, f.Unit)
	})
}

func rate(perSecond float64) render.Cell {
	return render.Cell{Number: render.Rounded(perSecond), Rest: spec.PerSecond}
}

// pair puts two figures in one cell, and gives a unit that they share only once.
func pair(a, b render.Cell) render.Cell {
	if a.Rest == b.Rest {
		a.Rest = ""
	}
	return render.Cell{Number: a.Number, Rest: a.Rest + " · " + b.String()}
}
