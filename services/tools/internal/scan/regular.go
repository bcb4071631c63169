package scan

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

var errSpecial = errors.New("not a regular file or a folder")

// regularFiles opens only regular files and folders. Opening or reading a FIFO or a device can block
// for good, and no deadline ends a system call. Unlike os.Root's own FS, it takes names that are not UTF-8.
type regularFiles struct{ root *os.Root }

func (r regularFiles) Open(name string) (fs.File, error) {
	info, err := r.root.Stat(name) // merely opening a device can have effects
	if err := refuseSpecial(name, info, err); err != nil {
		return nil, err
	}
	return r.openIfStillRegular(name)
}

// openIfStillRegular does not wait or read if something else has taken the name since it was looked at.
func (r regularFiles) openIfStillRegular(name string) (fs.File, error) {
	file, err := r.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err := refuseSpecial(name, info, err); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

func refuseSpecial(name string, info fs.FileInfo, err error) error {
	if err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return &fs.PathError{Op: "open", Path: name, Err: errSpecial}
	}
	return err
}
