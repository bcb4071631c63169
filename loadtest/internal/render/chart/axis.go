package chart

import (
	"math"
	"slices"
)

// An Axis places values between 0 and 1.
type Axis struct {
	Place func(float64) float64
	ticks []float64
	Log   bool
}

// linearAxis runs from zero to top, with at most the given number of round steps.
func linearAxis(top float64, steps int) Axis {
	a := Axis{Place: func(v float64) float64 { return v / top }}
	step := roundStep(top / float64(steps))
	for i := range int(top/step+1e-9) + 1 {
		a.ticks = append(a.ticks, float64(i)*step)
	}
	return a
}

// timeAxis runs over the seconds of a run. A long run has longer labels, and so gets fewer.
func timeAxis(seconds float64) Axis {
	if seconds >= 100 {
		return linearAxis(seconds, 4)
	}
	return linearAxis(seconds, 6)
}

func roundStep(atLeast float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(atLeast)))
	for _, multiple := range []float64{1, 2, 5} {
		if multiple*power >= atLeast {
			return multiple * power
		}
	}
	return 10 * power
}

// logAxis covers whole powers of ten. Anything under low lies on its floor.
func logAxis(low, high float64) Axis {
	from := math.Floor(math.Log10(low))
	to := max(from+1, math.Ceil(math.Log10(high)))
	a := Axis{Log: true, Place: func(v float64) float64 {
		return (math.Log10(max(v, math.Pow(10, from))) - from) / (to - from)
	}}
	for power := from; power <= to; power++ {
		a.ticks = append(a.ticks, math.Pow(10, power))
	}
	return a
}

// countAxis is a log axis with a linear stretch from 0 to 1, because an empty queue is a result too.
func countAxis(high float64) Axis {
	const stretch = 0.12
	above := logAxis(1, high)
	return Axis{Log: true, ticks: append([]float64{0}, above.ticks...), Place: func(v float64) float64 {
		return min(v, 1)*stretch + above.Place(v)*(1-stretch)
	}}
}

// On a linear axis, a line this many times lower than the highest cannot be told from zero.
const dwarfed = 25

// valueAxis chooses the axis for a row of charts from the positive values of each of its lines.
// Rates stay linear: half the goodput should look like half.
func valueAxis(unit string, lines [][]float64) Axis {
	// A queue that touches 1 or 2 is as good as empty, and no reason for a log axis.
	const noticeable = 3

	low, high, lowestPeak := math.Inf(1), 0.0, math.Inf(1)
	for _, values := range lines {
		if len(values) == 0 {
			continue
		}
		peak := slices.Max(values)
		low, high = min(low, slices.Min(values)), max(high, peak)
		if peak >= noticeable {
			lowestPeak = min(lowestPeak, peak)
		}
	}
	switch {
	case high == 0:
		return linearAxis(1, 1)
	case unit == "ms":
		return logAxis(max(low, 0.1), high)
	case unit != "/s" && high >= dwarfed*lowestPeak:
		return countAxis(high)
	default:
		return linearAxis(high*1.1, 5)
	}
}

// CurveAxis is linear unless that would flatten the low values: a knee is a bend, and a log axis hides it.
func CurveAxis(unit string, values []float64) Axis {
	if len(values) > 0 && slices.Max(values) < dwarfed*slices.Min(values) {
		return linearAxis(slices.Max(values)*1.1, 5)
	}
	return valueAxis(unit, [][]float64{values})
}

// SettingAxis gives each doubling of a setting the same width. It is linear if the range includes zero.
func SettingAxis(low, high float64) Axis {
	const margin = 0.04
	scale := math.Log2
	if low <= 0 {
		scale = func(v float64) float64 { return v }
	}
	return Axis{Log: low > 0, Place: func(v float64) float64 {
		if low == high {
			return 0.5
		}
		return margin + (1-2*margin)*(scale(v)-scale(low))/(scale(high)-scale(low))
	}}
}
