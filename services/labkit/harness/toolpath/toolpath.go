// Package toolpath finds the outside programs that Headroom runs.
package toolpath

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// Find returns every installed copy of a program, with links resolved, in order
// of preference: on PATH, in the folders that match patterns (last name first,
// which is the newest where names hold versions), and then in the .tools folder
// that `make demo` fills, beside the folder of this executable.
func Find(program string, patterns ...string) []string {
	dirs := filepath.SplitList(os.Getenv("PATH"))
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern)
		slices.Reverse(matches)
		dirs = append(dirs, matches...)
	}
	if own, err := OwnDir(); err == nil {
		tools := filepath.Join(own, "..", ".tools")
		entries, _ := os.ReadDir(tools) // Not Glob: the path may hold its special characters.
		for _, entry := range entries {
			dirs = append(dirs, filepath.Join(tools, entry.Name(), "bin"))
		}
	}

	var found []string
	for _, dir := range dirs {
		if !filepath.IsAbs(dir) {
			continue
		}
		path, err := filepath.EvalSymlinks(filepath.Join(dir, program))
		if err != nil || slices.Contains(found, path) {
			continue
		}
		if _, err := exec.LookPath(path); err == nil {
			found = append(found, path)
		}
	}
	return found
}

// OwnDir returns the folder that really holds this executable.
func OwnDir() (string, error) {
	path, err := os.Executable()
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	return filepath.Dir(path), err
}
