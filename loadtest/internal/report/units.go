package report

import (
	"cmp"
	"slices"
	"strings"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

// quantity is a value with its unit, as a table shows it.
func quantity(v float64, unit string) render.Cell {
	if unit == spec.Milliseconds {
		return render.Duration(&v)
	}
	return withDigits(v, unit, 3)
}

// withDigits keeps to the unit given, so that a figure and its bound can be compared at a glance.
func withDigits(v float64, unit string, digits int) render.Cell {
	switch unit {
	case spec.Share:
		return render.Cell{Number: render.Significant(100*v, digits), Rest: "%"}
	case "", spec.PerSecond, spec.Times:
		return render.Cell{Number: render.Significant(v, digits), Rest: unit}
	case "state":
		return render.Cell{Number: render.Significant(v, digits), Rest: " (" + cmp.Or(breakerStates[v], unit) + ")"}
	}
	text := render.Significant(v, digits)
	if text == "1" && isCounted(unit) {
		unit = strings.Replace(strings.TrimSuffix(unit, "s"), "crashe", "crash", 1)
	}
	return render.Cell{Number: text, Rest: " " + unit}
}

var breakerStates = map[float64]string{0: "closed", 1: "probing", 2: "open"}

// isCounted reports whether a unit is the plural of a thing, and not a symbol.
func isCounted(unit string) bool {
	return strings.HasSuffix(unit, "s") && !slices.Contains([]string{spec.PerSecond, spec.Milliseconds, spec.Seconds, "ms/s"}, unit)
}

// figureLabel names a row. What is counted goes in the label, and a symbol in each cell, so a label
// that ends in the symbol loses it.
func figureLabel(f *result.Figure) string {
	label := cmp.Or(f.Label, f.Name)
	switch {
	case isCounted(f.Unit) && !strings.Contains(label, strings.TrimSuffix(f.Unit, "s")):
		return label + " (" + f.Unit + ")"
	case f.Unit == spec.PerSecond:
		return strings.TrimSuffix(strings.TrimSuffix(label, " a second"), " /s")
	case isCounted(f.Unit):
		return label
	}
	return strings.TrimSuffix(label, ", "+f.Unit)
}

func claimUnit(c result.Claim) string {
	if c.Ratio {
		return cmp.Or(c.Unit, spec.Times)
	}
	return c.Unit
}
