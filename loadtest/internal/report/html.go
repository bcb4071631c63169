// Package report presents the result of a lab run, in a terminal and as one self-contained page.
// Both take their rows and their wording from the same code, so they cannot disagree.
package report

import (
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"headroom/loadtest/internal/lesson"
	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/render/chart"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

//go:embed page
var pagesFiles embed.FS

// Pages has the templates of a report, which the course also uses.
var Pages = render.Frame.With(pagesFiles)

// A Page is a lab's lesson, told with the figures of one run.
type Page struct {
	Lab    *spec.Lab
	Result *result.Result
	// Guess is set on a page of the course, which hides the answer until the reader asks for it.
	Guess *Guess

	Summary   string
	Overrides []string
	Notices   []render.Notice
	// Doubt says why the run does not stand for what the lesson says. It is empty if it does.
	Doubt string

	Story, BeforeCode, AfterCode, Terms lesson.Parts
	Command, Code                       template.HTML
	// Predict is the lesson's own question, for a lab whose file has none.
	Predict template.HTML

	// Lead is the chart that answers the question. If there is none, Bars or else Curve does that.
	Lead      *chart.Chart
	Bars      *bars
	Curve     *curve
	Headlines []headline

	Claims    []claim
	Tables    []table
	Settings  []variantSettings
	Diagnosed []result.Variant
	Exhibits  []exhibit
	Charts    []chart.Chart

	TableNotes      []string
	DiagnosedWindow string
}

// HTML writes the run as one page that loads nothing, so that it can be mailed or
// opened offline. course is the address of the course from the page, or empty if there is none.
func HTML(w io.Writer, r *result.Result, lab *spec.Lab, course string) error {
	contents, err := lesson.ReadContents()
	if err != nil {
		return err
	}
	p, err := NewPage(r, lab, &lesson.Links{Contents: contents, Course: course, OwnTerms: true})
	if err != nil {
		return err
	}
	s := render.Shell{Title: fmt.Sprintf("%s: %s", r.Lab, r.Verdict), Links: lesson.ReportLinks(course), Scripted: true}
	return Pages.Write(w, s, "page.html", p)
}

// NewPage tells a lesson with the figures of a run.
func NewPage(r *result.Result, lab *spec.Lab, to *lesson.Links) (*Page, error) {
	p := &Page{
		Lab: lab, Result: r,
		Summary:   summary(r),
		Overrides: overrides(r),
		Notices:   notices(r),
		Doubt:     doubt(r),
		Curve:     newCurve(r),
		Headlines: headlines(r.Variants),
		Settings:  settingsByVariant(r.Variants),
		Claims:    claims(r),
		Tables:    tables(r.Variants),
		Diagnosed: slices.DeleteFunc(slices.Clone(r.Variants), func(v result.Variant) bool { return v.Diagnosis == nil }),
		Exhibits:  exhibits(r),
		Charts:    charts(r),

		TableNotes:      tableNotes(r),
		DiagnosedWindow: diagnosedWindow(r),
	}
	p.chooseLead()
	return p, p.addLesson(to)
}

// chooseLead falls back on the first chart, because a saved result may lack the one that its lab names today.
func (p *Page) chooseLead() {
	if p.Lab.Chart == spec.FiguresChart {
		if p.Bars = newBars(p.Result.Variants); p.Bars != nil {
			return
		}
	}
	if p.Lead = addedChart(p.Result, p.Lab.Chart); p.Lead != nil {
		return
	}
	i := slices.IndexFunc(p.Charts, func(c chart.Chart) bool { return c.Name == p.Lab.Chart })
	if len(p.Charts) == 0 || i < 0 && p.Curve != nil {
		return
	}
	i = max(i, 0)
	p.Lead = new(p.Charts[i])
	p.Charts = slices.Delete(p.Charts, i, i+1)
}

func (p *Page) addLesson(to *lesson.Links) error {
	parts, err := lesson.PartsFor(p.Lab, to)
	if err != nil {
		return err
	}
	if len(parts) > 0 && isCommand(parts[0]) {
		p.Command, parts = parts[0].HTML, parts[1:]
	}
	story, predict, rest := parts.Split()
	p.Story = story
	if p.Lab.Question == "" {
		p.Predict = predict.HTML
	} else if experiment := withoutQuestion(predict.HTML); experiment != "" {
		p.Story = append(slices.Clone(story), lesson.Part{Heading: "The experiment", HTML: experiment})
	}
	p.BeforeCode, p.AfterCode = rest.AroundCode()

	var termsErr error
	p.Terms, termsErr = to.UsedTerms()
	p.Code, err = lesson.CodeFor(p.Lab, to)
	return cmp.Or(err, termsErr)
}

// isCommand recognises the line under a lesson's title that says how to run the lab.
func isCommand(p lesson.Part) bool {
	_, after, _ := strings.Cut(string(p.HTML), "</pre>")
	return p.Heading == "" && strings.HasPrefix(string(p.HTML), "<pre>") && strings.TrimSpace(after) == ""
}

// withoutQuestion drops a last paragraph that asks, since the page asks in the words that the lab's choices answer.
func withoutQuestion(predict template.HTML) template.HTML {
	if !strings.HasSuffix(string(predict), "?</p>\n") {
		return predict
	}
	return predict[:strings.LastIndex(string(predict), "<p>")]
}

func doubt(r *result.Result) string {
	switch {
	case r.Verdict == result.Refuted:
		return "At least one claim did not hold."
	case len(r.Skipped)+len(r.Unjudged) > 0:
		return "Only a part of the lab was run."
	case r.Verdict != result.Confirmed:
		return "The run is inconclusive."
	case len(r.Overrides) > 0:
		return "It ran with settings that are not the lab's own."
	default:
		return ""
	}
}

// A Guess is the choices that a reader picks from before the answer is shown.
type Guess struct {
	Number, Of int
	Choices    []string
	Right      int
}
