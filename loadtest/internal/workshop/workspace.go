package workshop

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"headroom/services/labkit/harness/toolpath"
)

const (
	supplied = "supplied.go"
	attempts = "_attempts" // Go ignores a folder whose name starts with _
	reports  = "reports"
	// Under order's path, the copy may import order's internal packages.
	module = "headroom/services/order/exercise"
)

// A Workspace is the folder of one exercise. It is a Maven project, or a Go workspace of its own beside the
// checkout's, so editors understand it, and nothing else is built from it.
type Workspace struct {
	*Exercise
	Dir      string
	checkout string
}

// Open returns the named exercise's workspace in the folder workshop, which defaults to the checkout's.
// It writes nothing.
func Open(name, workshop string, inSpring bool) (*Workspace, error) {
	e, err := Choose(name, inSpring)
	if err != nil {
		return nil, err
	}
	return e.workspace(workshop)
}

func (e *Exercise) workspace(workshop string) (*Workspace, error) {
	folder := e.Name
	checkout, err := findCheckout()
	if e.project != nil {
		folder += "-spring" // with no checkout, the default workshop is in the working directory
	} else if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Join(cmp.Or(workshop, filepath.Join(checkout, "workshop")), folder))
	return &Workspace{Exercise: e, Dir: dir, checkout: checkout}, err
}

// findCheckout looks upwards from the working directory, and then from this program.
func findCheckout() (string, error) {
	here, _ := os.Getwd()
	own, _ := toolpath.OwnDir()
	for _, dir := range []string{here, own} {
		for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if _, err := os.Stat(filepath.Join(dir, "services", "order", "exercises")); err == nil {
				return filepath.EvalSymlinks(dir)
			}
		}
	}
	return "", errors.New("exercises need Headroom's source: run this in a checkout, or with Docker use 'docker compose run --rm workshop'")
}

// File is the path of the file that the learner edits.
func (w *Workspace) File() string {
	if w.project != nil {
		return filepath.Join(w.Dir, w.Code)
	}
	return filepath.Join(w.Dir, filepath.Base(w.Code))
}

// Started reports whether that file exists. In Spring it may be renamed, so the pom counts.
func (w *Workspace) Started() bool {
	file := w.File()
	if w.project != nil {
		file = filepath.Join(w.Dir, pom)
	}
	_, err := os.Stat(file)
	return err == nil
}

func (w *Workspace) original(name string) string {
	return filepath.Join(w.checkout, filepath.Dir(w.Code), name)
}

// Prepare writes whichever of the workspace's files are missing. It overwrites none. It adds nothing to
// a Spring project that has been started, since deleting a file can be part of a fix.
func (w *Workspace) Prepare() error {
	if w.project != nil && w.Started() {
		return nil
	}
	if err := os.MkdirAll(w.Dir, 0o755); err != nil {
		return err
	}
	starting := w.goFiles
	if w.project != nil {
		starting = w.project.files
	}
	files, err := starting()
	if err != nil {
		return err
	}
	files["README.md"] = []byte(w.Lesson)
	for name, content := range files {
		file := filepath.Join(w.Dir, name)
		if _, err := os.Lstat(file); errors.Is(err, fs.ErrNotExist) {
			if err := cmp.Or(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, content, 0o644)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Workspace) goFiles() (map[string][]byte, error) {
	goMod, goWork, err := w.moduleFiles()
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{"go.mod": goMod, "go.work": goWork}
	for _, source := range []string{w.original(supplied), w.original(filepath.Base(w.Code)), filepath.Join(w.checkout, "go.work.sum")} {
		if files[filepath.Base(source)], err = os.ReadFile(source); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// Restart moves everything in the workspace to a new folder, which it returns, and prepares the workspace again.
// A pass is remembered.
func (w *Workspace) Restart() (kept string, err error) {
	entries, err := os.ReadDir(w.Dir)
	if err != nil {
		return "", err
	}
	before, _ := w.Progress() // if it is damaged, starting again is the cure
	if err := os.MkdirAll(filepath.Join(w.Dir, attempts), 0o755); err != nil {
		return "", err
	}
	err = fs.ErrExist
	for n := 1; errors.Is(err, fs.ErrExist); n++ {
		kept = filepath.Join(w.Dir, attempts, strconv.Itoa(n))
		err = os.Mkdir(kept, 0o755)
	}
	for _, entry := range entries {
		if err == nil && entry.Name() != attempts {
			err = os.Rename(filepath.Join(w.Dir, entry.Name()), filepath.Join(kept, entry.Name()))
		}
	}
	if err != nil {
		return "", fmt.Errorf("keep the attempt: %w", err)
	}
	return kept, errors.Join(w.Prepare(), w.update(func(p *Progress) { p.Passed = before.Passed }))
}
