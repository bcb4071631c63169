package labfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"headroom/loadtest"
	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/yamlfile"
	"headroom/services/platform/envconfig"
)

const (
	fileName = "lab.yaml"
	// A built-in lab's folder is its number, a hyphen and its name.
	builtInFolders = "labs/[0-9]*"
)

// BuiltIn returns the labs that are part of the program, in their teaching order.
func BuiltIn() ([]*spec.Lab, error) {
	dirs, err := fs.Glob(loadtest.Labs, builtInFolders)
	if err != nil {
		return nil, err
	}
	var labs []*spec.Lab
	for _, dir := range dirs {
		lab, err := OpenFS(loadtest.Labs, dir)
		if err != nil {
			return nil, err
		}
		labs = append(labs, lab)
	}
	return labs, nil
}

// OpenFS returns the lab in a folder of files.
func OpenFS(files fs.FS, dir string) (*spec.Lab, error) {
	file := path.Join(dir, fileName)
	return load(files, file, file)
}

// Open returns the built-in lab of that name, or else the lab in that file or folder.
func Open(nameOrPath string) (*spec.Lab, error) {
	dirs, err := fs.Glob(loadtest.Labs, builtInFolders)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, dir := range dirs {
		_, name, _ := strings.Cut(dir, "-")
		if name == nameOrPath {
			return OpenFS(loadtest.Labs, dir)
		}
		names = append(names, name)
	}

	file := nameOrPath
	info, err := os.Stat(file)
	if errors.Is(err, fs.ErrNotExist) && yamlfile.IsName(file) && len(names) > 0 {
		return nil, fmt.Errorf("no lab or file is called %q; did you mean %q? 'lab list' names them all", file, envconfig.Nearest(file, names))
	}
	if err == nil && info.IsDir() {
		file = filepath.Join(file, fileName)
	}
	if err := yamlfile.CheckRegular(file); err != nil {
		return nil, err
	}
	return load(os.DirFS(filepath.Dir(file)), filepath.Base(file), file)
}

// load reads a lab from files. Errors call it shown.
func load(files fs.FS, name, shown string) (*spec.Lab, error) {
	text, err := yamlfile.ReadText(files, name, yamlfile.MaxSize)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", shown, err)
	}
	lab, err := parse(shown, text)
	// Beside a file of any other name, a README is likely to be about something else.
	if err != nil || path.Base(name) != fileName {
		return lab, err
	}
	for beside, text := range map[string]*string{"README.md": &lab.Lesson, "recorded.json": &lab.Recorded} {
		*text, err = yamlfile.ReadText(files, path.Join(path.Dir(name), beside), maxLessonSize)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("the %s beside %s: %w", beside, shown, err)
		}
	}
	return lab, nil
}
