// Package chart lays out charts of figures over time, for the template "chart" of package render.
package chart

import (
	"slices"
	"strconv"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
)

// About is what a chart says in words.
type About struct {
	Name           string // the Series.Chart that it draws
	Title, Caption string
	// Unit is that of the values, as a reader would say it.
	Unit string
	// Band is what the shaded stretches are called, and BandMeaning what they are.
	Band, BandMeaning string
	// Measure says what the panels' readings are.
	Measure string
	// Cropped is true if the time axis begins later than the load did.
	Cropped bool
	// Styles gives a line, by its name, a meaning and a look in place of the usual ones.
	Styles []Style
}

// Heading is the text above a panel.
type Heading struct {
	Name, Role, Title string
	Alarms            []string
	Readings          []Reading
	// Notes say what the lines hide, such as why one is flat.
	Notes []string
	// Empty is a few words for the middle of a plot that has nothing to show.
	Empty string
}

// A Reading is one figure of one window.
type Reading struct{ Window, Figure string }

// Data is what one panel draws.
type Data struct {
	Heading
	// Windows are in order of time.
	Windows []result.Window
	Series  []result.Series
}

// A Chart is a row of panels with the same axes. Positions are percentages of the panel, so that it
// stretches to any screen while its text keeps its size.
type Chart struct {
	About
	Step   string // the seconds that one point covers
	Legend []Style
	Y      Scale
	XTicks []label
	Faults []fault
	Panels []panel
}

type panel struct {
	Heading
	Windows []band
	Faults  []fault
	Lines   []line
}

// New draws the series that belong to the chart about.Name, over that many seconds.
func New(about About, seconds float64, faults []result.Fault, panels ...Data) Chart {
	var unit string
	var step float64
	var values [][]float64
	for _, data := range panels {
		for _, s := range data.Series {
			if s.Chart == about.Name {
				unit, step, values = s.Unit, s.Step, append(values, Positive(s.Values))
			}
		}
	}
	x, y := timeAxis(seconds), valueAxis(unit, values)
	c := Chart{About: about, Step: render.Number(step), Y: NewScale(y, unit, about.Unit), Faults: faultFlags(faults, "", x)}
	for _, t := range x.ticks {
		c.XTicks = append(c.XTicks, label{Percent(x.Place(t)), render.Number(t) + " s"})
	}
	for _, data := range panels {
		p := panel{Heading: data.Heading, Faults: faultFlags(faults, data.Name, x), Windows: bands(data.Windows, x)}
		for _, s := range data.Series {
			if s.Chart == about.Name && worthDrawing(s) {
				p.Lines = append(p.Lines, trace(s, c.styleOf(s), x, y))
			}
		}
		c.Panels = append(c.Panels, p)
	}
	slices.SortStableFunc(c.Legend, func(a, b Style) int { return legendPlace(a) - legendPlace(b) })
	return c
}

// A fault is a numbered flag on each panel, and its text once above them.
type fault struct {
	Flag
	Second, Change string
}

// Columns is how many panels share a row where there is room, so that no row is left with one alone.
func (c Chart) Columns() int {
	const most = 4
	rows := max(1, (len(c.Panels)+most-1)/most)
	return (len(c.Panels) + rows - 1) / rows
}

// faultFlags keeps the faults of one variant, or all if variant is empty. A fault has one number in every panel.
func faultFlags(faults []result.Fault, variant string, x Axis) []fault {
	var all []fault
	var rows Lanes
	for i, f := range faults {
		applies := variant == "" || len(f.Variants) == 0 || slices.Contains(f.Variants, variant)
		if at := x.Place(f.At); at <= 1 && applies {
			all = append(all, fault{rows.Flag(at, strconv.Itoa(i+1), 3*letterWidth), render.Number(f.At), f.Text})
		}
	}
	return all
}
