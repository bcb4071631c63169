package course_test

import (
	"io/fs"
	"path"
	"regexp"
	"strings"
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

func TestEveryLinkOfEveryLessonLeadsToAPlaceOnTheSite(t *testing.T) {
	contents, err := lesson.ReadContents()
	require.NoError(t, err)
	files, err := course.Files()
	require.NoError(t, err)
	to := lesson.Links{Contents: contents, Course: "./"}
	check := func(name, markdown string, fromLesson func(string) string) {
		links := 0
		_, err := lesson.ReadParts(markdown, func(destination string) string {
			links++
			address := to.Resolve(fromLesson(destination))
			file, anchor, _ := strings.Cut(address, "#")
			page, err := fs.ReadFile(files, path.Clean(file))
			if assert.NoError(t, err, "%s links to %s, which the site does not have", name, destination) && strings.Contains(destination, "#") {
				_, fragment, _ := strings.Cut(destination, "#")
				assert.True(t, strings.HasSuffix(anchor, fragment) && strings.Contains(string(page), ` id="`+anchor+`"`),
					"%s links to %s, and the site has no such place on that page", name, destination)
			}
			return address
		})
		require.NoError(t, err, name)
		assert.Positive(t, links, name)
	}
	for _, lab := range contents.Labs {
		check(lab.Name, lab.Lesson, func(destination string) string { return destination })
	}
	check("the glossary", contents.Glossary, func(destination string) string {
		if strings.HasPrefix(destination, "#") {
			return "../GLOSSARY.md" + destination
		}
		return "../" + destination
	})
}

func TestALinkToAPartOfALessonOpensIt(t *testing.T) {
	b := browsertest.Open(t, siteInFiles(t)+lesson.LabPath("workers"))
	b.Do(chromedp.Navigate(browsertest.Eval[string](b, `$('a[href*="bulkhead.html#"]').href`)))
	b.Await(`$(':target h2')?.checkVisibility() && text(':target h2') === 'In Spring'`)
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
