// Package archive saves results with their pages in a folder, and lists them.
package archive

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"headroom/loadtest/internal/course"
	"headroom/loadtest/internal/drill/page"
	"headroom/loadtest/internal/report"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

// courseFolder is where the course lies in a folder of reports.
const courseFolder = "course"

// Archive is a folder of results. It never overwrites one.
type Archive struct{ dir string }

// Open makes the folder and tries writing to it, so that no run is wasted on a bad one.
func Open(dir string) (*Archive, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	var probe *os.File
	if err = os.MkdirAll(dir, 0o755); err == nil {
		probe, err = os.CreateTemp(dir, ".probe-")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot save results in %s: %w", dir, errors.Unwrap(err))
	}
	return &Archive{dir}, errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// Save writes the result as JSON and as an HTML report, sets r.Report, and rewrites the list of reports.
func (a *Archive) Save(r *result.Result, lab *spec.Lab) error {
	var page bytes.Buffer
	if err := report.HTML(&page, r, lab, a.addCourse()); err != nil {
		return err
	}
	return a.save(r.Lab, r.Started, r, &r.Report, page.Bytes(), 0o644)
}

var notInFileName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// SaveDrill writes a drill as Save does a run, and sets d.Report. It tells of somebody's own code and its
// weak points, so only its owner can read it.
func (a *Archive) SaveDrill(d *result.Drill) error {
	var out bytes.Buffer
	if err := page.HTML(&out, d, a.addCourse()); err != nil {
		return err
	}
	const longestName = 60
	name := "drill-" + notInFileName.ReplaceAllString(d.Name, "_")
	return a.save(name[:min(len(name), longestName)], d.Started, d, &d.Report, out.Bytes(), 0o600)
}

// addCourse writes the course that reports link to, and returns its address. A run is worth more than
// its links: if the course cannot be written, the address is empty and the report does without them.
func (a *Archive) addCourse() string {
	if course.Write(filepath.Join(a.dir, courseFolder)) != nil {
		return ""
	}
	return courseFolder + "/"
}

// save finds a free name for a result and its page. report is the result's field for the page's path.
func (a *Archive) save(prefix string, started time.Time, r any, report *string, page []byte, mode fs.FileMode) error {
	stem := filepath.Join(a.dir, prefix+started.Format("-20060102-150405"))
	for name, n := stem, 2; ; name, n = fmt.Sprintf("%s-%d", stem, n), n+1 {
		*report = name + ".html"
		data, err := json.Marshal(r)
		if err != nil {
			return err
		}
		if err = create(name+".json", append(data, '\n'), mode); err == nil {
			err = create(*report, page, mode)
		}
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return err
		}
		if err := saveList(a.dir); err != nil {
			return fmt.Errorf("saved %s, but not the list of reports: %w", *report, err)
		}
		return nil
	}
}

func create(name string, data []byte, mode fs.FileMode) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
