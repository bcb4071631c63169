package archive

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/result/resulttest"
	"headroom/loadtest/internal/spec"
)

func TestResultsOfTheSameSecondDoNotOverwriteEachOther(t *testing.T) {
	dir := t.TempDir()
	archive, err := Open(dir)
	require.NoError(t, err)
	res := &result.Result{Lab: "tiny", Verdict: result.Confirmed, Started: time.Now()}
	for range 3 {
		require.NoError(t, archive.Save(res, &spec.Lab{}))
	}
	files, err := filepath.Glob(filepath.Join(dir, "tiny-*"))
	require.NoError(t, err)
	assert.Len(t, files, 6)
}

func TestAReportIsSavedWithoutItsLinksWhereTheCourseHasNoRoom(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, courseFolder), nil, 0o600))

	archive, err := Open(dir)
	require.NoError(t, err)
	r := resulttest.Sample()
	require.NoError(t, archive.Save(r, &spec.Lab{Lesson: "See [the first lab](../01-tx-scope/README.md)."}))
	page, err := os.ReadFile(r.Report)
	require.NoError(t, err)
	assert.Contains(t, string(page), "See the first lab.")
	assert.NotContains(t, string(page), `href="course/`)
}
