// Package page presents the result of a drill, in a terminal and as one page.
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
var drillPagesFiles embed.FS

var drillPages = render.Frame.With(drillPagesFiles)

type drillPage struct {
	*result.Drill
	VerdictWords, Summary string
	Found                 []drillFinding
	Measured              []string
	HeldChecks, Untold    []drillCheck
	// Rest has the charts that no finding shows.
	Rest []dependencyCharts
}

type drillFinding struct {
	result.Finding
	Number int
	Title  string
	Charts []chart.Chart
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
	p := drillPage{
		Drill: d, VerdictWords: render.VerdictWords(d.Verdict), Summary: drillSummary(d),
		HeldChecks: drillChecks(d.Held), Untold: drillChecks(d.CannotTell),
	}
	for i := range d.Findings {
		p.Found = append(p.Found, newDrillFinding(d.Findings, i, &lesson.Links{Contents: contents, Course: course}))
	}
	for _, dependency := range d.Dependencies {
		p.addDependency(dependency)
	}
	s := render.Shell{Title: "Drill of " + d.Name + ": " + p.VerdictWords, Links: lesson.ReportLinks(course)}
	return drillPages.Write(w, s, "drill.html", p)
}

// newDrillFinding leaves out a recipe or a lab that it does not know, and keeps the evidence.
func newDrillFinding(all []result.Finding, i int, to *lesson.Links) drillFinding {
	f := drillFinding{Finding: all[i], Number: i + 1, Title: findingTitle(all[i])}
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

// addDependency gives each finding the charts that show it, and keeps the others for the end of the page.
func (p *drillPage) addDependency(d result.DrillDependency) {
	if measured := drillMeasured(d); measured != "" {
		p.Measured = append(p.Measured, measured)
	}
	rest := dependencyCharts{Name: d.Name}
	for _, c := range drillCharts(d) {
		shown := false
		for i, f := range p.Found {
			if f.Dependency == d.Name && showsCause(c.Name, f.Cause, d) {
				p.Found[i].Charts, shown = append(p.Found[i].Charts, c), true
			}
		}
		if !shown {
			rest.Charts = append(rest.Charts, c)
		}
	}
	if len(rest.Charts) > 0 {
		p.Rest = append(p.Rest, rest)
	}
}
