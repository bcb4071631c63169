// Package scan is the tool file_scan: it finds a text in the files of one folder.
package scan

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strings"

	"headroom/services/platform/problem"
)

const (
	maxMatches   = 100
	maxFileBytes = 1 << 20
)

// Query says what to find, and where.
type Query struct {
	Path string `json:"path,omitempty" jsonschema:"a file or folder inside the sample folder, such as logs; all of it by default"`
	Text string `json:"text" jsonschema:"the exact text to find; case matters"`
}

// Report is what a scan found.
type Report struct {
	Files     int     `json:"files" jsonschema:"how many files were read"`
	Skipped   int     `json:"skipped" jsonschema:"how many entries were not read: links, pipes, devices, and files or folders that were gone or unreadable"`
	Matches   []Match `json:"matches"`
	Truncated bool    `json:"truncated" jsonschema:"there were over 100 matches, or a file was read only to its first MiB"`
}

// Match is a line that has the text.
type Match struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Text string `json:"text" jsonschema:"the first 200 characters of the line"`
}

// Scanner scans a folder.
type Scanner struct {
	// Files returns the folder for one call, since the methods of an fs.FS take no context.
	Files func(context.Context) fs.FS
}

// Scan reads the regular files at or under q.Path, in the order of their names, and counts what it skips.
func (s Scanner) Scan(ctx context.Context, q Query) (Report, error) {
	start := path.Clean(cmp.Or(q.Path, "."))
	if !fs.ValidPath(start) {
		return Report{}, problem.New(http.StatusForbidden, "the path %.80q leaves the sample folder", q.Path)
	}
	if q.Text == "" {
		return Report{}, problem.New(http.StatusBadRequest, "text must not be empty")
	}
	files, report := s.Files(ctx), Report{Matches: []Match{}}
	err := fs.WalkDir(files, start, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil, entry.IsDir():
		case entry.Type().IsRegular():
			err = report.add(files, name, q.Text)
		default:
			report.Skipped++
		}
		unreadable, is := errors.AsType[*fs.PathError](err)
		if !is {
			return err
		}
		if name == start && !errors.Is(err, errSpecial) {
			// os.Root has no error value for a link that leads outside, so the cause is passed on in words.
			return problem.New(http.StatusNotFound, "%.80q cannot be read in the sample folder: %v", q.Path, unreadable.Err)
		}
		report.Skipped++
		return nil
	})
	return report, err
}

func (r *Report) add(files fs.FS, name, text string) error {
	file, err := files.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return err
	}
	if len(content) > maxFileBytes {
		content, r.Truncated = content[:maxFileBytes], true
	}
	r.Files++
	number, wanted := 0, []byte(text)
	for line := range bytes.Lines(content) {
		number++
		if !bytes.Contains(line, wanted) {
			continue
		}
		if len(r.Matches) == maxMatches {
			r.Truncated = true
			return fs.SkipAll
		}
		r.Matches = append(r.Matches, Match{strings.ToValidUTF8(name, "\uFFFD"), number, fmt.Sprintf("%.200s", bytes.TrimRight(line, "\r\n"))})
	}
	return nil
}
