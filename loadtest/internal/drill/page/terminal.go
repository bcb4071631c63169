package page

import (
	"fmt"
	"io"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"headroom/loadtest/internal/lesson"
	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/stats"
)

var verdictColors = map[string]text.Colors{result.DrillFindings: render.Red, string(result.Inconclusive): render.Yellow, result.DrillNoFinding: render.Bold}

// Terminal prints a drill's findings, what held and what could not be told, and the verdict last.
func Terminal(w io.Writer, d *result.Drill, width int, color bool) error {
	s := render.NewScreen(width, color)
	s.Prose("", "Drill: "+d.Name, render.Bold)
	for _, text := range measured(d) {
		s.Prose("", text, nil)
	}
	for i, f := range d.Findings {
		s.Line("")
		s.Prose(fmt.Sprintf("%d. ", i+1), f.Title+" ("+f.Cause+")", render.Red)
		for _, part := range parts(d, f) {
			s.Prose(fmt.Sprintf("   %-8s", part[0]+":"), part[1], nil)
		}
	}
	s.Notice(render.Notice{Title: "Findings that the file accepts", Items: stats.Each(d.Accepted, func(f result.Finding) string {
		return fmt.Sprintf("%s (%s). Reason: %s", f.Title, f.Cause, f.Reason)
	})})
	printChecks(s, "Accepted, and not found", d.NotFound)
	printChecks(s, "What held", d.Held)
	printChecks(s, "What the drill could not tell", merged(d.CannotTell))
	s.Line("")
	s.Prose("", scope(d), nil)
	s.Line("")
	s.Prose("", strings.ToUpper(render.VerdictWords(d.Verdict))+". "+summary(d), verdictColors[d.Verdict])
	if d.Report != "" {
		s.Line("Report: " + render.Plain(d.Report))
	}
	return s.Print(w)
}

// parts is a finding as labels and plain texts.
func parts(d *result.Drill, f result.Finding) (all [][2]string) {
	add := func(label, text string) {
		if text != "" {
			all = append(all, [2]string{label, text})
		}
	}
	add("Where", routes(d, f.Requests))
	add("Seen", f.Evidence)
	for _, query := range f.Queries {
		add("Query", query)
	}
	add("Cost", f.Cost)
	for _, s := range f.Suspects {
		add(s.Stack, suspect(s))
	}
	if r, err := lesson.ReadRecipe(f.Recipe); err == nil {
		add("Recipe", r.Title+". The report has this recipe, "+f.Recipe+", in Go and Java.")
	}
	if f.Lab != "" {
		add("Learn", "lab run "+f.Lab)
	}
	return all
}

func printChecks(s *render.Screen, title string, notes []result.DrillNote) {
	s.Notice(render.Notice{Title: title, Items: stats.Each(notes, func(n result.DrillNote) string {
		return fmt.Sprintf("%s (%s): %s", n.Check, n.Dependency, n.Text)
	})})
}
