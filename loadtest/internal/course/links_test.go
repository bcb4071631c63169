package course_test

import (
	"io/fs"
	"regexp"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/browsertest"
	"headroom/loadtest/internal/course"
	"headroom/loadtest/internal/lesson"
)

func TestEveryLessonLinksItsRecipesAndItsSourceFiles(t *testing.T) {
	contents, err := lesson.ReadContents()
	require.NoError(t, err)
	files, err := course.Files()
	require.NoError(t, err)
	to, intoServices := lesson.Links{Contents: contents, Course: "../"}, regexp.MustCompile(`\]\(([./]*services/[^)]*)\)`)
	for _, lab := range contents.Labs {
		page, err := fs.ReadFile(files, lesson.LabPath(lab.Name))
		require.NoError(t, err)
		require.NotEmpty(t, lab.Code, lab.Name)
		for _, name := range lab.Code {
			assert.Regexp(t, `\]\([./]*services/recipes/(config/)?`+name+`\)`, lab.Lesson, lab.Name)
			assert.Contains(t, string(page), `href="../`+lesson.RecipePath(name)+`"`, lab.Name)
		}
		for _, link := range intoServices.FindAllStringSubmatch(lab.Lesson, -1) {
			assert.NotEmpty(t, to.Resolve(link[1]), "%s links to %s: add it to services/linked.go", lab.Name, link[1])
		}
	}
}

func TestBackKeepsTheAnswerOpenAndTheReadersPlace(t *testing.T) {
	b := browsertest.Open(t, siteInFiles(t)+lesson.LabPath("tx-scope"))
	b.Press(`.guess [data-right]`, " ")
	b.Press(`#reveal > summary`, kb.Enter)
	const link = `#code a[href*="source/"]`
	b.Await(`$('#reveal').open && ($('` + link + `').scrollIntoView({block: 'center'}), window.firstVisit = true)`)
	top := browsertest.Eval[string](b, `String(Math.round(scrollY))`)
	require.NotEqual(t, "0", top)

	b.Press(link, kb.Enter)
	b.Do(chromedp.WaitVisible(chromedp.CSS(`main > .lab-code button`)))
	b.Await(`text('pre').includes('BROKEN ON PURPOSE') && setTimeout(() => history.back())`)
	b.Do(chromedp.WaitVisible(chromedp.CSS(`#answer`)))
	b.Await(`$('#reveal').open && $('[data-right]').checked && Math.abs(scrollY - ` + top + `) <= 1`)
	assert.False(t, b.Is(`window.firstVisit`), "the page was loaded anew")
}
