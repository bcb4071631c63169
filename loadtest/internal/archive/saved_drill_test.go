package archive

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/browsertest"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/result/resulttest"
	"headroom/loadtest/internal/stats"
)

func TestASavedDrillInChromium(t *testing.T) {
	dir := t.TempDir()
	archive, err := Open(dir)
	require.NoError(t, err)
	d, clean := resulttest.DrillWithEveryFault(), resulttest.DrillWithEveryFault()
	clean.Started, clean.Verdict, clean.Findings = d.Started, "no_finding", []result.Finding{}
	require.NoError(t, archive.SaveDrill(d))
	require.NoError(t, archive.SaveDrill(clean))
	assert.NotEqual(t, d.Report, clean.Report)
	assert.Equal(t, dir, filepath.Dir(d.Report))
	saved, err := os.ReadFile(strings.TrimSuffix(d.Report, ".html") + ".json")
	require.NoError(t, err)
	for _, name := range []string{d.Report, strings.TrimSuffix(d.Report, ".html") + ".json"} {
		info, err := os.Stat(name)
		require.NoError(t, err)
		assert.Equal(t, fs.FileMode(0o600), info.Mode().Perm())
	}
	_, err = result.Read(strings.NewReader(string(saved)))
	require.ErrorIs(t, err, result.ErrDrill)

	b := browsertest.Open(t, "about:blank")
	b.CheckPage("file://" + clean.Report)
	b.CheckPage("file://" + d.Report)
	assert.False(t, b.Is(`$('body script, img, u, #made, h2 i') || $$('script').length !== 1`), "text became markup")
	assert.Contains(t, browsertest.Eval[string](b, `text('.query')`), "</pre><img src=x>")
	assert.Equal(t, stats.Each(d.Findings, func(f result.Finding) string { return f.Cause }),
		browsertest.Eval[[]string](b, `$$('.finding').map((f) => [...f.querySelectorAll('.chart')].map((c) => c.dataset.chart).join('|'))`))
	assert.Equal(t, []string{"hung"}, browsertest.Eval[[]string](b, `$$('#finding-1 .window-names span').map((e) => e.innerText)`))
	assert.True(t, b.Is(`$$('.finding a.lab').length === 6 && $$('.fix').length === 4 && $$('.fix').every((e) => /Go[^]*Java/.test(e.textContent))`))
	assert.Contains(t, browsertest.Eval[string](b, `text('#held')`), "1.5 s")
	b.Click(`#finding-3 a[href="#fix-2"]`)
	b.Await(`$('#fix-2 pre').checkVisibility()`)
	b.Press(`#fix-2 .listing button`, " ")
	b.Await(`text('#fix-2 .listing button') === 'Copied'`)
	b.EmulateMedia("print")
	assert.True(t, b.Is(`$$('main :is(section, figure, pre)').every((e) => e.checkVisibility())`), "something folded is not printed")

	b.Do(chromedp.Navigate("file://" + filepath.Join(dir, listFile)))
	assert.ElementsMatch(t, []string{"../<u>shop findings", "../<u>shop no finding"},
		browsertest.Eval[[]string](b, `$$('tbody tr').map((row) => row.querySelector('a').innerText + ' ' + row.querySelector('b').innerText)`))
}
