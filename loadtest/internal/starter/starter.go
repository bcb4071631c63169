// Package starter writes the reference order service as a module of its own, for `lab copy`. The
// files are the real packages, with their imports rewritten.
package starter

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing/fstest"
)

// Options says what a copy is called.
type Options struct {
	// Module is the module's path.
	Module string
	// Name is the program's, and gives its variables their prefix.
	Name string
}

// Write creates the module in dir, which must be empty or missing. On an error it leaves no file.
func Write(dir string, o Options) error {
	if err := errors.Join(checkModule(o.Module), checkName(o.Name)); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	missing := errors.Is(err, fs.ErrNotExist)
	switch {
	case err != nil && !missing:
		return fmt.Errorf("cannot copy into %s: %w", dir, errors.Unwrap(err))
	case len(entries) > 0:
		return fmt.Errorf("%s is not empty (it has %s); name a new or empty folder", dir, entries[0].Name())
	}
	files, err := render(o)
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, files); err != nil {
		written, _ := files.ReadDir(".") // in memory: cannot fail
		for _, entry := range written {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name())) // the first error is the one to report
		}
		if missing {
			_ = os.Remove(dir)
		}
		return fmt.Errorf("cannot copy into %s: %w", dir, err)
	}
	return nil
}

// render returns the module's files.
func render(o Options) (fstest.MapFS, error) {
	c := copier{Options: o, files: fstest.MapFS{}, imports: map[string]bool{}}
	if err := c.addPackage(program); err != nil {
		return nil, err
	}
	if err := c.addModule(); err != nil {
		return nil, err
	}
	return c.files, c.addTemplate()
}
