package console

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/archive"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

func TestTheListOfReportsLeadsToEachReportTheCourseAndBack(t *testing.T) {
	c := &console{}
	c.Reports = t.TempDir()
	results, err := archive.Open(c.Reports)
	require.NoError(t, err)
	saved := &result.Result{Lab: "tiny", Verdict: result.Refuted, Started: time.Now()}
	require.NoError(t, results.Save(saved, &spec.Lab{}))
	get := func(handler http.HandlerFunc, path string) *httptest.ResponseRecorder {
		w := httptest.NewRecorder()
		handler(w, httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil))
		return w
	}

	list := get(c.listReports, "/reports/").Body.String()
	for _, want := range []string{`href="./` + filepath.Base(saved.Report) + `"`, ">refuted<", `href="/"`, `href="course/index.html"`} {
		assert.Contains(t, list, want)
	}
	assert.Equal(t, http.StatusOK, get(c.serveReport, "/reports/"+filepath.Base(saved.Report)).Code)
	assert.Equal(t, http.StatusOK, get(c.serveReport, "/reports/course/").Code)
	assert.Equal(t, "./", get(c.serveReport, "/reports/index.html").Header().Get("Location"), "a report's way back")

	require.NoError(t, os.Remove(saved.Report))
	assert.NotContains(t, get(c.listReports, "/reports/").Body.String(), "tiny")
}
