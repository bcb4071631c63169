package report

import (
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/lesson"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/result/resulttest"
	"headroom/loadtest/internal/spec"
)

func reportOf(t *testing.T, r *result.Result, lab *spec.Lab) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, HTML(&out, r, lab, "course/"))
	return out.String()
}

func headingsOf(page string) (headings []string) {
	for _, m := range regexp.MustCompile(`<h2>(.*?)</h2>`).FindAllStringSubmatch(page, -1) {
		headings = append(headings, html.UnescapeString(m[1]))
	}
	return headings
}

func TestOnlyAWholeConfirmedRunGivesTheLabsAnswer(t *testing.T) {
	lab := &spec.Lab{Question: "How many?", Answer: "About 50."}
	assert.Contains(t, reportOf(t, resulttest.Sample(), lab), `<p class="answer">About 50.</p>`)

	for reason, spoil := range map[string]func(*result.Result){
		"did not hold":          func(r *result.Result) { r.Verdict = result.Refuted },
		"is inconclusive":       func(r *result.Result) { r.Verdict = result.Inconclusive },
		"Only a part":           func(r *result.Result) { r.Skipped = []string{"split-tx"} },
		"are not the lab&#39;s": func(r *result.Result) { r.Overrides = map[string]string{"order.pool.size": "99"} },
	} {
		r := resulttest.Sample()
		spoil(r)
		page := reportOf(t, r, lab)

		assert.Regexp(t, `This run does not confirm the lesson.*`+reason, page)
		assert.Contains(t, page, "The lab expects: About 50.")
		assert.NotContains(t, page, `class="answer"`, reason)
		assert.NotContains(t, headingsOf(page), "The answer", reason)
	}
}

func TestALabOfOnesOwnKeepsAllOfItsLesson(t *testing.T) {
	const measured = "What this run measured"
	for lesson, want := range map[string][]string{
		"": {measured, "Claims"},
		"Why.\n\n## Setup\n\na\n\n## Result\n\nb":     {measured, "Setup", "Result", "Claims"},
		"## Predict\n\nHow many?\n\n## The code\n\nb": {"The question", measured, "The code", "Claims"},
	} {
		page := reportOf(t, resulttest.Sample(), &spec.Lab{Lesson: lesson})

		assert.Equal(t, want, headingsOf(page)[:len(want)])
		for _, paragraph := range strings.Split(lesson, "\n\n") {
			if !strings.HasPrefix(paragraph, "## ") && paragraph != "" {
				assert.Contains(t, page, "<p>"+paragraph+"</p>")
			}
		}
	}
}

func TestAResultWithNoChartsOrNoVariantsHasAPage(t *testing.T) {
	r, lab := resulttest.Sample(), &spec.Lab{Chart: "read: latency"}
	for i := range r.Variants {
		r.Variants[i].Timeline = nil
	}
	assert.Contains(t, reportOf(t, r, lab), `id="headlines"`)
	r.Variants = nil
	assert.Contains(t, headingsOf(reportOf(t, r, lab)), "Claims")
}

func TestTheLabChoosesTheFirstChart(t *testing.T) {
	for named, want := range map[string]string{"order.db": "order.db", "": "checkout: requests", "renamed": "checkout: requests", "checkout + gone: requests": "checkout: requests"} {
		p := Page{Lab: &spec.Lab{Chart: named}, Result: resulttest.Sample(), Charts: charts(resulttest.Sample())}
		p.chooseLead()

		assert.Equal(t, want, p.Lead.Name)
		assert.Len(t, p.Charts, len(charts(resulttest.Sample()))-1)
	}
}

func TestALessonsLinksLeadToPagesOrBecomeText(t *testing.T) {
	lab := &spec.Lab{Lesson: "[a](../01-tx-scope/README.md) [b](../../../services/recipes/bulkhead) [c](../GLOSSARY.md#goodput) " +
		"[d](../GLOSSARY.md#no-such-term) [e](../99-no-such-lab/README.md) [f](../../../services/recipes/none) [g](#nowhere)"}

	page := reportOf(t, resulttest.Sample(), lab)
	assert.Contains(t, page, `<a href="course/labs/tx-scope.html">a</a> <a href="course/recipes/bulkhead.html">b</a> `+
		`<a href="#term-goodput">c</a> <a href="course/glossary.html">d</a> e f g`)
	assert.Contains(t, page, `id="term-goodput"`, "a report that is mailed alone explains its own words")

	parts, err := lesson.ServedParts(lab)
	require.NoError(t, err)
	assert.Contains(t, parts[0].HTML, `<a href="/course/glossary.html#goodput">c</a>`)
}

func TestThePageMarksTheSettingsThatAVariantChanged(t *testing.T) {
	page := reportOf(t, resulttest.Sample(), &spec.Lab{})

	assert.Contains(t, page, `<code class="changed">split_tx</code>`)
	assert.NotContains(t, page, `<code class="changed">one_tx</code>`)
}
