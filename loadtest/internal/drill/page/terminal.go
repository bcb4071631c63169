package page

import (
	"fmt"
	"io"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"headroom/loadtest/internal/lesson"
	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
)

var drillColors = map[string]text.Colors{"findings": render.Red, "inconclusive": render.Yellow}

// Terminal prints a drill's findings, what held and what could not be told, and the verdict last.
// It takes width and color as Terminal does.
func Terminal(w io.Writer, d *result.Drill, width int, color bool) error {
	s := render.NewScreen(width, color)
	s.Prose("", "Drill: "+d.Name, render.Bold)
	for _, dependency := range d.Dependencies {
		if measured := drillMeasured(dependency); measured != "" {
			s.Prose("", measured, nil)
		}
	}
	for i, f := range d.Findings {
		s.Line("")
		s.Prose(fmt.Sprintf("%d. ", i+1), findingTitle(f)+" ("+f.Cause+")", render.Red)
		s.Prose("   Seen:  ", f.Evidence, nil)
		for _, query := range f.Queries {
			s.Prose("   Query: ", query, nil)
		}
		s.Prose("   Cost:  ", f.Cost, nil)
		s.Prose("   Fix:   ", fixSentence(f), nil)
		s.Prose("   Learn: ", "lab run "+f.Lab, nil)
	}
	printChecks(s, "What held", d.Held)
	printChecks(s, "What the drill could not tell", d.CannotTell)
	s.Line("")
	colors, ok := drillColors[d.Verdict]
	if !ok {
		colors = render.Bold
	}
	s.Prose("", strings.ToUpper(render.VerdictWords(d.Verdict))+". "+drillSummary(d), colors)
	if d.Report != "" {
		s.Line("Report: " + render.Plain(d.Report))
	}
	return s.Print(w)
}

func fixSentence(f result.Finding) string {
	r, err := lesson.ReadRecipe(f.Recipe)
	if err != nil {
		return f.Recipe
	}
	return r.Title + ". The report has this recipe, " + f.Recipe + ", in Go and Java."
}

func printChecks(s *render.Screen, title string, notes []result.DrillNote) {
	n := render.Notice{Title: title}
	for _, c := range drillChecks(notes) {
		if c.Dependency != "" {
			c.Name += " (" + c.Dependency + ")"
		}
		n.Items = append(n.Items, c.Name+": "+c.Text)
	}
	s.Notice(n)
}
