package chart

import (
	"fmt"
	"slices"
	"strings"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
)

// A Point is a place in a plot.
type Point struct{ X, Y string }

type line struct {
	Style
	Path    string
	Area    string // the outline of the space under the line, for goodput only
	Markers []Point
}

// A Style follows from what a line means. Class picks its colour and dashes in the style sheet, and
// Index the shape of its markers, so that it can be told apart without colour.
type Style struct {
	Name, Meaning, Class string
	Reference            bool
	Index                int
}

// styles are in the order of the legend.
var styles = []Style{
	{Name: "offered", Meaning: "sent by clients", Class: "reference", Reference: true},
	{Name: "goodput", Meaning: "right and on time", Class: "goodput", Index: 0},
	{Name: "shed", Meaning: "refused by the service", Class: "shed", Index: 2},
	{Name: "pending", Meaning: "accepted, but not finished", Class: "pending", Index: 3},
	{Name: "failed", Meaning: "late, wrong or an error", Class: "failed", Index: 4},
	{Name: "pending or failed", Meaning: "not finished, late, wrong or an error", Class: "failed", Index: 4},
	{Name: "p50", Meaning: "half were faster", Class: "typical", Index: 0},
	{Name: "p99", Meaning: "99 in 100 were faster", Class: "slowest", Index: 3},
	{Name: "limit", Meaning: "the most that can be in use", Class: "reference", Reference: true},
	{Name: "in use", Class: "typical", Index: 1},
	{Name: "waiting", Meaning: "in the queue", Class: "waiting", Index: 2},
}

// markers are a circle, a square, a triangle, a diamond and a cross.
var markers = []string{
	"M-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0", "M-2.7-2.7h5.4v5.4h-5.4z", "M0-4 3.8 3h-7.6z", "M0-4.2 3.6 0 0 4.2-3.6 0z", "M-4-4 4 4M-4 4 4-4",
}

const markersPerLine = 6

// Marker is the path of the line's marker, drawn around 0,0.
func (s Style) Marker() string { return markers[s.Index%len(markers)] }

func legendPlace(s Style) int {
	if i := slices.IndexFunc(styles, func(usual Style) bool { return usual.Name == s.Name }); i >= 0 {
		return i
	}
	return len(styles)
}

// styleOf gives a name the same style in every panel, and adds it to the legend when it is new.
// A line whose meaning is not known gets a colour that says neither good nor bad.
func (c *Chart) styleOf(s result.Series) Style {
	named := func(known Style) bool { return known.Name == s.Name }
	if i := slices.IndexFunc(c.Legend, named); i >= 0 {
		return c.Legend[i]
	}
	added := Style{Name: s.Name, Class: "other", Reference: s.Reference, Index: len(c.Legend) % len(markers)}
	known := slices.Concat(c.Styles, styles)
	if i := slices.IndexFunc(known, named); i >= 0 {
		added = known[i]
	} else if s.Reference {
		added.Class = "reference"
	}
	c.Legend = append(c.Legend, added)
	return added
}

// worthDrawing leaves out a bad outcome that never happened: a red line along zero reads as failures.
func worthDrawing(s result.Series) bool {
	bad := slices.Contains([]string{"shed", "pending", "failed", "pending or failed"}, s.Name)
	return !bad || len(Positive(s.Values)) > 0
}

// trace puts each value in the middle of its step, and leaves a gap where nothing was measured.
// Markers are staggered by style, so that lines which coincide can all be seen. At zero only goodput
// has them, because a row of crosses would read as failures.
func trace(s result.Series, st Style, x, y Axis) line {
	l := line{Style: st}
	measured := func(i int) bool { return i >= 0 && i < len(s.Values) && render.Finite(s.Values[i]) }
	every := max(3, len(s.Values)/markersPerLine)
	var path, area strings.Builder
	for i, v := range s.Values {
		if !measured(i) {
			continue
		}
		across, down := x.Place((float64(i)+0.5)*s.Step), 1-y.Place(max(*v, 0))
		if measured(i - 1) {
			path.WriteString(Segment("L", across, down))
		} else {
			path.WriteString(Segment("M", across, down))
			area.WriteString(Segment("M", across, 1))
		}
		area.WriteString(Segment("L", across, down))
		if !measured(i + 1) {
			area.WriteString("V100z")
		}
		alone := !measured(i-1) && !measured(i+1)
		if !s.Reference && (alone || i%every == st.Index%every && (*v > 0 || st.Class == "goodput")) {
			l.Markers = append(l.Markers, Point{Percent(across), Percent(down)})
		}
	}
	l.Path = path.String()
	if st.Class == "goodput" {
		l.Area = area.String()
	}
	return l
}

// Segment is one step of an SVG path.
func Segment(command string, across, down float64) string {
	return fmt.Sprintf("%s%.2f %.2f", command, 100*across, 100*down)
}

// Positive keeps the values above zero.
func Positive(values []*float64) []float64 {
	var all []float64
	for _, v := range values {
		if render.Finite(v) && *v > 0 {
			all = append(all, *v)
		}
	}
	return all
}

// Percent writes a share for a style or an attribute.
func Percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }
