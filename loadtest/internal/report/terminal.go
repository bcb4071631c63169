package report

import (
	"cmp"
	"io"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
)

var (
	verdictColors = map[result.Verdict]text.Colors{result.Confirmed: render.Green, result.Refuted: render.Red, result.Inconclusive: render.Yellow}
	roleColors    = map[string]text.Colors{"fixed": render.Green, "broken": render.Red, "tempting": render.Yellow}
)

// Terminal prints the variants side by side, or a sweep as rows, then the evidence, the claims, and
// the verdict last, where it stays on the screen.
// Lines fit width, which is taken as 80 if it is not positive and as at least 40.
// Only the report's path may be longer, so that it can be copied. Colour adds no meaning.
func Terminal(w io.Writer, r *result.Result, width int, color bool) error {
	s := &screen{render.NewScreen(width, color)}
	s.heading(r)
	if isSweep(r) {
		s.sweep(r)
	} else {
		s.tables(r.Variants)
		s.Notice(render.Notice{Title: "How to read the table", Items: markNotes(r)})
	}
	for _, e := range exhibits(r) {
		s.exhibit(e)
	}
	s.claims(claims(r))
	for _, n := range notices(r) {
		s.Notice(n)
	}
	s.Line("")
	s.Prose("", strings.ToUpper(string(r.Verdict))+": "+summary(r), verdictColors[r.Verdict])
	if r.Report != "" {
		s.Line("Report: " + render.Plain(cmp.Or(r.ReportURL, r.Report)))
	}
	return s.Print(w)
}

type screen struct{ *render.Screen }

func (s *screen) heading(r *result.Result) {
	s.Prose("", r.Lab+": "+r.Title, render.Bold)
	if r.Note != "" {
		s.Prose("", r.Note, nil)
	}
	if len(r.Overrides) > 0 {
		s.Prose("With ", strings.Join(overrides(r), ", "), nil)
	}
	for _, f := range r.Faults {
		s.Prose("At "+render.Number(f.At)+" s: ", f.Text, nil)
	}
}

func (s *screen) claims(all []claim) {
	if len(all) == 0 {
		return
	}
	var figureWidth, boundWidth, longest int
	for _, c := range all {
		figureWidth = max(figureWidth, text.StringWidth(c.Figure))
		boundWidth = max(boundWidth, text.StringWidth(c.Bound))
		longest = max(longest, text.StringWidth(render.Plain(c.Text)))
	}
	const markWidth = 2
	textWidth := min(longest, min(s.Width, render.MaxProseWidth)-markWidth-figureWidth-boundWidth-2*len(gap))
	s.Line("")
	for _, c := range all {
		colors := render.Red
		if c.Holds {
			colors = render.Green
		}
		lines := render.Wrap(c.Text, textWidth)
		s.Line(s.Paint(c.Mark, colors) + " " + render.PadRight(lines[0], textWidth) +
			gap + s.Paint(render.PadLeft(c.Figure, figureWidth), colors) + gap + c.Bound)
		for _, more := range lines[1:] {
			s.Line("  " + more)
		}
		if c.Detail != "" && (!c.Holds || c.Figure == render.Absent) {
			s.Prose("    ", c.Detail, nil)
		}
		if c.Spread != "" {
			s.Prose("    ", c.Spread, nil)
		}
	}
}

// exhibit cuts long lines, since wrapping would break up the columns of a dump.
func (s *screen) exhibit(e exhibit) {
	s.Line("")
	s.Prose("", e.Name+": "+e.Title, render.Bold)
	for _, line := range firstOf(strings.Split(e.Text, "\n"), terminalEvidenceLines) {
		s.Line(text.Snip(indent+render.Harmless(strings.ReplaceAll(line, "\t", indent)), s.Width, "…"))
	}
}
