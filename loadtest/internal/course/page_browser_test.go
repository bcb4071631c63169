package course_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/archive"
	"headroom/loadtest/internal/browsertest"
	"headroom/loadtest/internal/diagnose"
	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/lesson"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/result/resulttest"
	"headroom/loadtest/internal/spec"
)

// TestPagesInChromium opens the report and the course page of every lab, from files.
func TestPagesInChromium(t *testing.T) {
	labs, err := labfile.BuiltIn()
	require.NoError(t, err)
	dir := t.TempDir()
	saved, err := archive.Open(dir)
	require.NoError(t, err)
	browser, course := browsertest.Open(t, "about:blank"), "file://"+filepath.Join(dir, "course")+"/"

	for _, lab := range labs {
		t.Run(lab.Name, func(t *testing.T) {
			b := browser.For(t)
			r, err := diagnose.Recorded(lab)
			require.NoError(t, err)
			require.NoError(t, saved.Save(r, lab))

			b.CheckPage("file://" + r.Report)
			checkPhone(t, b, r)
			checkOrder(t, b, lab, r)
			checkPrint(t, b, lab, r)

			b.CheckPage(course + lesson.LabPath(lab.Name))
			checkPrint(t, b, lab, r)
			checkGuess(t, b, lab)
			checkPhone(t, b, r)
		})
	}
	t.Run("a troubled run of a lab with no lesson", func(t *testing.T) {
		b, r := browser.For(t), resulttest.Troubled()
		require.NoError(t, saved.Save(r, &spec.Lab{}))
		b.CheckPage("file://" + r.Report)
		checkPhone(t, b, r)
	})
	t.Run("the other pages of the course", func(t *testing.T) {
		require.NoError(t, fs.WalkDir(os.DirFS(filepath.Join(dir, "course")), ".", func(name string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(name, ".html") && !strings.HasPrefix(name, "labs/") {
				browser.For(t).CheckPage(course + name)
			}
			return err
		}))
	})
}

func checkPhone(t *testing.T, b browsertest.Browser, r *result.Result) {
	b.CheckTables()
	assert.Empty(t, browsertest.Eval[[]string](b, `$$('.figures :is(th, td), .card, .claims li, .lesson, .listing')
		.filter((e) => e.getBoundingClientRect().right > innerWidth || e.scrollWidth > e.clientWidth + 1).map((e) => e.innerText)`), "cut off on a phone")
	assert.True(t, b.Is(`document.documentElement.scrollWidth <= innerWidth`), "wider than a phone")
	for _, place := range []string{"#headlines", "#tables"} {
		visible := browsertest.Eval[string](b, `text('`+place+`')`)
		for _, v := range r.Variants {
			assert.Contains(t, visible, v.Title, place)
		}
	}
}

func checkOrder(t *testing.T, b browsertest.Browser, lab *spec.Lab, r *result.Result) {
	order := `^The story\|The experiment\|The question\|The answer\|.*The tempting fix.*\|The fix\|.*The code\|What it costs\|.*In Spring\|.*Claims\|Side by side\|`
	assert.Regexp(t, order, browsertest.Eval[string](b, `$$('h2').map((h) => h.innerText).join('|')`))
	assert.Contains(t, strings.ToLower(browsertest.Eval[string](b, `text('main > header .verdict')`)), r.Verdict)
	assert.Equal(t, lab.Answer, browsertest.Eval[string](b, `text('#answer .answer')`))
	assert.True(t, b.Is(`$$('#answer .lead').length === 1 && $('#answer .lead svg')`), "one chart answers the question")
	assert.True(t, b.Is(`$('#code pre')`), "the page shows code")
	assert.True(t, b.Is(`$('nav a[href="index.html"]')`))
	assert.True(t, b.Is(`$$('script').length === 1 && !$('script[src]')`), "the only script is the shell's, and it stands in the page")
	if lab.Chart == spec.FiguresChart {
		assert.Equal(t, len(r.Variants)*len(lab.Short.Show), browsertest.Eval[int](b, `$$('#answer .bar').length`))
	} else if lab.Chart != "" {
		assert.Equal(t, lab.Chart, browsertest.Eval[string](b, `$('#answer [data-chart]').dataset.chart`))
	}
}

func checkPrint(t *testing.T, b browsertest.Browser, lab *spec.Lab, r *result.Result) {
	b.EmulateMedia("print")
	defer b.EmulateMedia("")

	assert.True(t, b.Is(`$$('main :is(section, figure, pre)').every((e) => e.checkVisibility())`), "something folded is not printed")
	printed := browsertest.Eval[string](b, `text('main')`)
	assert.Contains(t, printed, lab.Answer)
	for _, v := range r.Variants {
		if v.Diagnosis != nil {
			assert.Contains(t, printed, regexp.MustCompile(`\s+`).ReplaceAllString(v.Diagnosis.Evidence, " "))
		}
	}
}
