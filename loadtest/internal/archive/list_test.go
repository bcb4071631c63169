package archive

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/browsertest"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

func putFile(t *testing.T, dir, name, text string) {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
}

func TestTheListShowsEveryRunOnceWithItsVerdictAndTime(t *testing.T) {
	const earlier, parallel = 1200, 4
	dir, noon := t.TempDir(), time.Date(2026, 3, 9, 12, 0, 0, 0, time.Local)
	for i := range earlier {
		started := noon.Add(-time.Duration(i+1) * time.Minute)
		stem := started.Format("old-20060102-150405")
		putFile(t, dir, stem+".json", fmt.Sprintf(`{"schema":1,"lab":"old","title":"<i>Old</i>","verdict":"refuted","started":%q}`, started.Format(time.RFC3339)))
		putFile(t, dir, stem+".html", "")
	}
	putFile(t, dir, "cut #1-20200101-000000.json", `{"schema":1,"lab":"cu`)
	putFile(t, dir, "cut #1-20200101-000000.html", "<h1>Still opens</h1>")
	putFile(t, dir, "notes.html", "")
	putFile(t, dir, "notes.json", "[1]")
	putFile(t, dir, listCache, "damaged")

	archive, err := Open(dir)
	require.NoError(t, err)
	var runs sync.WaitGroup
	for i := range parallel + 1 { // the first run is saved twice
		r := &result.Result{Lab: fmt.Sprint("new-", i%parallel), Verdict: result.Confirmed, Started: noon.Add(time.Duration(i%parallel) * time.Second)}
		runs.Go(func() { assert.NoError(t, archive.Save(r, &spec.Lab{})) })
	}
	runs.Wait()

	b := browsertest.Open(t, "file://"+filepath.Join(dir, listFile))
	rows := browsertest.Eval[[]string](b, `$$('tbody tr').map((row) => row.innerText.replace(/\s+/g, ' ').trim())`)
	require.Len(t, rows, parallel+earlier+1)
	assert.Equal(t, "new-3 confirmed 9 Mar 2026, 12:00:03 "+noon.Format("MST"), rows[0])
	assert.Equal(t, "old <i>Old</i> refuted 9 Mar 2026, 11:59:00 "+noon.Format("MST"), rows[parallel])
	assert.Contains(t, rows[len(rows)-1], "cut #1 unknown")

	b.Do(chromedp.EmulateViewport(390, 800))
	assert.True(t, b.Is(`document.documentElement.scrollWidth <= innerWidth`), "the list fits a phone")
	b.Do(chromedp.Navigate(browsertest.Eval[string](b, `$('tbody tr:last-child a').href`)))
	b.Await(`text('h1') === 'Still opens'`)
}

func TestTheListFollowsAResultThatChangesOrGoes(t *testing.T) {
	dir := t.TempDir()
	listed := func() string {
		var out strings.Builder
		require.NoError(t, List(&out, dir, "/"))
		return out.String()
	}
	putFile(t, dir, "renamed.html", "")
	for _, verdict := range []string{"refuted", "inconclusive"} {
		putFile(t, dir, "renamed.json", `{"lab":"a","verdict":"`+verdict+`"}`)
		assert.Contains(t, listed(), ">"+verdict+"</b>")
	}
	require.NoError(t, os.RemoveAll(dir))
	assert.Contains(t, listed(), "no reports yet")
	assert.Contains(t, listed(), `<a href="/">Console</a>`)
}

func TestSomeoneElsesIndexPageIsKept(t *testing.T) {
	dir := t.TempDir()
	putFile(t, dir, listFile, "mine")
	putFile(t, dir, "a-20200101-000000.html", "")
	require.NoError(t, saveList(dir))
	kept, err := os.ReadFile(filepath.Join(dir, listFile))
	require.NoError(t, err)
	assert.Equal(t, "mine", string(kept))
}
