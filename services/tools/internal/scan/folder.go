package scan

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

//go:embed samples
var embedded embed.FS

// OpenFolder returns the files under path, which it makes and fills with the samples if it is missing.
// An empty path is a temporary folder, which release removes. The files are behind an os.Root, so no
// name or symbolic link leads out of them.
func OpenFolder(path string) (files fs.FS, release func(), err error) {
	remove := func() {}
	if path == "" {
		parent, err := os.MkdirTemp("", "headroom-tools-")
		if err != nil {
			return nil, nil, fmt.Errorf("make a folder for the samples (or set tools.files.path): %w", err)
		}
		path, remove = filepath.Join(parent, "samples"), func() { _ = os.RemoveAll(parent) }
	}
	root, err := openOrFill(path)
	if err != nil {
		remove()
		return nil, nil, fmt.Errorf("open the folder of file_scan: %w", err)
	}
	return regularFiles{root}, func() { _ = root.Close(); remove() }, nil
}

func openOrFill(path string) (*os.Root, error) {
	if root, err := os.OpenRoot(path); !errors.Is(err, fs.ErrNotExist) {
		return root, err
	}
	samples, err := fs.Sub(embedded, "samples")
	if err != nil {
		return nil, err
	}
	if err := os.CopyFS(path, samples); err != nil {
		return nil, err
	}
	return os.OpenRoot(path)
}
