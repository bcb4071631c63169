// Package render has what every page and every terminal report is made of: numbers as text, the
// frame and the styles of a page, and the lines of a screen.
package render

import (
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Absent stands for a figure that was not measured, which is not the same as zero.
const Absent = "–"

// Number keeps three significant digits, and every digit before the point.
func Number(v float64) string { return Significant(v, 3) }

// Significant keeps that many significant digits, and every digit before the point.
func Significant(v float64, digits int) string {
	if v == 0 {
		return "0"
	}
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return Absent
	}
	decimals := max(0, digits-1-int(math.Floor(math.Log10(math.Abs(v)))))
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(math.Abs(v), 'f', decimals, 64), ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	if fraction = strings.TrimRight(fraction, "0"); fraction != "" {
		whole += "." + fraction
	}
	if v < 0 {
		return "-" + whole
	}
	return whole
}

// Rounded is for measurements, whose third digit is noise when they are small.
func Rounded(v float64) string {
	if math.Abs(v) < 10 {
		return Significant(v, 2)
	}
	return Number(v)
}

// Duration gives milliseconds in the unit that needs the fewest digits.
func Duration(ms *float64) Cell {
	switch {
	case ms == nil:
		return Cell{Number: Absent}
	case *ms >= 999.5:
		return Cell{Rounded(*ms / 1000), " s"}
	default:
		return Cell{Significant(*ms, 2), " ms"}
	}
}

// Plain makes a lab's text safe for one line of a terminal: it cannot move the cursor, change the
// colour, or reverse the figures that follow it.
func Plain(s string) string { return Harmless(strings.TrimSpace(s)) }

// Harmless is plain for a line whose indentation matters.
func Harmless(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		default:
			return r
		}
	}, s)
}

// A Cell is split after its first number, so that a column can be aligned there.
type Cell struct{ Number, Rest string }

func (c Cell) String() string { return c.Number + c.Rest }

// Finite reports whether a value was measured.
func Finite(v *float64) bool { return v != nil && !math.IsNaN(*v) && !math.IsInf(*v, 0) }

// VerdictWords turns a verdict such as no_finding into words.
func VerdictWords(verdict string) string { return strings.ReplaceAll(verdict, "_", " ") }
