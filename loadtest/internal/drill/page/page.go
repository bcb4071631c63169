// Package page presents the result of a drill: in a terminal, as one page, and as JUnit.
package page

import (
	"embed"
	"html/template"
	"io"
	"slices"

	"headroom/loadtest/internal/lesson"
	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/render/chart"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

//go:embed page
var files embed.FS

var pages = render.Frame.With(files)

type page struct {
	*result.Drill
	VerdictWords, Summary, Scope string
	// Found has the findings, and then those that are accepted.
	Found    []finding
	Untold   []result.DrillNote
	Measured []string
	Whole    []dependencyCharts
}

type finding struct {
	result.Finding
	Number int
	Where  string
	Drawn  *chart.Chart
	// Code is the recipe, unless the finding with the number SameFixAs has shown it.
	RecipeTitle string
	Code        template.HTML
	SameFixAs   int
	// Lesson has no URL if there is no course beside the page.
	Lesson render.Link
}

type dependencyCharts struct {
	Name   string
	Charts []chart.Chart
}

// HTML writes a drill as one page. course is the address of the course from it, or empty.
func HTML(w io.Writer, d *result.Drill, course string) error {
	contents, err := lesson.ReadContents()
	if err != nil {
		return err
	}
	p := page{Drill: d, VerdictWords: render.VerdictWords(d.Verdict), Summary: summary(d), Scope: scope(d), Untold: merged(d.CannotTell), Measured: measured(d)}
	all := slices.Concat(d.Findings, d.Accepted)
	for i := range all {
		f := newFinding(all, i, &lesson.Links{Contents: contents, Course: course})
		f.Where = routes(d, f.Requests)
		p.Found = append(p.Found, f)
	}
	for _, dependency := range d.Dependencies {
		p.Whole = append(p.Whole, dependencyCharts{dependency.Name, timelineCharts(d, dependency)})
	}
	around := render.Shell{Title: "Drill of " + d.Name + ": " + p.VerdictWords, Links: lesson.ReportLinks(course), Scripted: true}
	return pages.Write(w, around, "drill.html", p)
}

func newFinding(all []result.Finding, i int, to *lesson.Links) finding {
	f := finding{Finding: all[i], Number: i + 1}
	if f.Chart != nil {
		f.Drawn = new(findingChart(all[i]))
	}
	if r, err := lesson.ReadRecipe(f.Recipe); err == nil {
		f.RecipeTitle = r.Title
		if first := slices.IndexFunc(all, func(other result.Finding) bool { return other.Recipe == f.Recipe }); first < i {
			f.SameFixAs = first + 1
		} else {
			f.Code, _ = lesson.RecipeHTML(f.Recipe) // it has just been read
		}
	}
	if j := slices.IndexFunc(to.Contents.Labs, func(lab *spec.Lab) bool { return lab.Name == f.Lab }); j >= 0 {
		f.Lesson = render.Link{Text: to.Contents.Labs[j].Title, URL: to.Page(lesson.LabPath(f.Lab))}
	}
	return f
}
