package console

import (
	"io/fs"
	"net/http"
	"os"
	"strings"

	"headroom/loadtest/internal/archive"
	"headroom/services/platform/problem"
)

// listReports makes the list afresh, so that it is right even after a report was deleted by hand.
func (c *console) listReports(w http.ResponseWriter, r *http.Request) {
	if err := archive.List(w, c.Reports, "/"); err != nil {
		problem.Write(w, r, problem.New(http.StatusInternalServerError, "cannot list the reports: %v", err))
	}
}

// serveReport serves a report, or a page of the course that reports link to. It serves only what is in
// the folder: os.Root follows no link out of it.
func (c *console) serveReport(w http.ResponseWriter, r *http.Request) {
	root, err := os.OpenRoot(c.Reports)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	defer root.Close()
	if name := strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, "/reports/"), "/"); fs.ValidPath(name) {
		http.ServeFileFS(w, r, root.FS(), name)
	} else {
		http.NotFound(w, r)
	}
}
