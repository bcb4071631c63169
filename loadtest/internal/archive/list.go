package archive

import (
	"bytes"
	"embed"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"headroom/loadtest/internal/render"
)

//go:embed page
var listPagesFiles embed.FS

var listPages = render.Frame.With(listPagesFiles)

const (
	listFile = "index.html"
	// listMark is in every list that this package wrote. It must match page/list.html.
	listMark = `<header id="headroom-reports">`
)

// List writes the page that lists every report in a folder, newest first. The folder need not exist.
// If console is not empty, the page links back to that address.
func List(w io.Writer, dir, console string) error {
	names, err := reportNames(dir)
	if err != nil {
		return err
	}
	return writeList(w, dir, names, console)
}

func writeList(w io.Writer, dir string, names []string, console string) error {
	s := render.Shell{Title: "Reports"}
	if console != "" {
		s.Links = append(s.Links, render.Link{Text: "Console", URL: console})
	}
	if _, err := os.Stat(filepath.Join(dir, courseFolder, "index.html")); err == nil {
		s.Links = append(s.Links, render.Link{Text: "Course", URL: courseFolder + "/index.html"})
	}
	return listPages.Write(w, s, "list.html", struct {
		Entries []listEntry
		Console string
	}{listEntries(dir, names), console})
}

// saveList rewrites the folder's list, unless a page of someone else's has its name.
// Parallel runs need no lock: whoever writes last looks again, and so sees every other's report.
func saveList(dir string) error {
	file := filepath.Join(dir, listFile)
	if old, err := os.ReadFile(file); !errors.Is(err, fs.ErrNotExist) && !bytes.Contains(old, []byte(listMark)) {
		return nil
	}
	var listed []string
	for {
		names, err := reportNames(dir)
		if err != nil || slices.Equal(names, listed) {
			return err
		}
		var page bytes.Buffer
		if err := writeList(&page, dir, names, ""); err != nil {
			return err
		}
		if err := replaceFile(file, page.Bytes()); err != nil {
			return err
		}
		listed = names
	}
}

// replaceFile lets a reader see the old file or the new one, and never a part.
func replaceFile(name string, data []byte) error {
	file, err := os.CreateTemp(filepath.Dir(name), ".new-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name()) // finds nothing after the rename
	_, err = file.Write(data)
	if err := errors.Join(err, file.Chmod(0o644), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), name)
}
