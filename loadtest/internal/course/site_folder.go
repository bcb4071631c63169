package course

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// manifest lists the files that Write wrote, which are the only ones that it may replace or remove.
	manifest = "headroom-site.txt"
)

// Write writes the course into a folder that is new, empty, or holds only what an earlier call wrote.
func Write(dir string) error {
	files, err := courseFiles()
	if err != nil {
		return err
	}
	earlier, err := earlierFiles(dir)
	if err != nil {
		return err
	}
	// The manifest comes first and keeps the earlier names, so that a write that is cut short can be repeated.
	names := slices.Collect(maps.Keys(files))
	if err := writeManifest(dir, slices.Concat(names, earlier)); err != nil {
		return err
	}
	for name, file := range files {
		if err := update(filepath.Join(dir, name), file.Data); err != nil {
			return err
		}
	}
	for _, name := range earlier {
		if files[name] == nil {
			if err := os.Remove(filepath.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	return writeManifest(dir, names)
}

// earlierFiles returns the files in a folder, or an error if one of them is not in its manifest.
func earlierFiles(dir string) (names []string, _ error) {
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.IsDir():
		return nil, fmt.Errorf("%s is a file; name a new or empty folder", dir)
	}
	text, _ := os.ReadFile(filepath.Join(dir, manifest)) // without one, every file is someone else's
	listed := strings.Split(string(text), "\n")
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		holdsListed := func(file string) bool { return strings.HasPrefix(file, name+"/") }
		switch {
		case err != nil:
			return fmt.Errorf("read %s: %w", dir, err)
		case name == ".", entry.IsDir() && slices.ContainsFunc(listed, holdsListed):
		case entry.Type().IsRegular() && (name == manifest || entry.Name() == ".DS_Store"): // macOS adds one to a folder that it shows
		case entry.Type().IsRegular() && slices.Contains(listed, name):
			names = append(names, name)
		default:
			return fmt.Errorf("%s holds %s, which is not part of the site, so nothing was written; name a new or empty folder", dir, name)
		}
		return nil
	})
	return names, err
}

func writeManifest(dir string, names []string) error {
	slices.Sort(names)
	return update(filepath.Join(dir, manifest), []byte(strings.Join(slices.Compact(names), "\n")+"\n"))
}

// update leaves a file alone if it is up to date, since a browser may be reading it.
func update(name string, data []byte) error {
	if old, err := os.ReadFile(name); err == nil && bytes.Equal(old, data) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o644) //nolint:gosec // a site is for everyone to read
}
