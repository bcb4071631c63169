package archive

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
)

// listCache keeps what was read from each result, so that a run does not read thousands of them again.
// It may be deleted at any time.
const listCache = ".list-cache"

// savedName matches the names that Save gives: the lab, the time, and a number if that was taken.
var savedName = regexp.MustCompile(`^(.+)-(\d{8}-\d{6})(?:-\d+)?\.html$`)

// A listEntry is one report. Its Verdict is empty if its result is missing or damaged.
type listEntry struct {
	File    string         `json:"file"`
	Lab     string         `json:"lab"`
	Title   string         `json:"title"`
	Verdict result.Verdict `json:"verdict"`
	Started time.Time      `json:"started"`
	// Size and Changed are those of the result's file when it was read.
	Size    int64 `json:"file_size"`
	Changed int64 `json:"file_changed"`
}

// URL is relative, so that the folder can be moved or served.
func (e listEntry) URL() string { return "./" + url.PathEscape(e.File) }

// VerdictWords is the verdict as it is shown.
func (e listEntry) VerdictWords() string { return render.VerdictWords(string(e.Verdict)) }

// reportNames returns the names of the pages in a folder that may be reports, sorted.
func reportNames(dir string) ([]string, error) {
	files, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var names []string
	for _, file := range files {
		if name := file.Name(); file.Type().IsRegular() && strings.HasSuffix(name, ".html") && name != listFile {
			names = append(names, name)
		}
	}
	return names, nil
}

// listEntries has the newest run first. A run that was saved twice, as by lab show, is there once,
// with the page that was written last.
func listEntries(dir string, names []string) []listEntry {
	var cached map[string]listEntry
	if data, err := os.ReadFile(filepath.Join(dir, listCache)); err != nil || json.Unmarshal(data, &cached) != nil {
		cached = nil
	}
	current := map[string]listEntry{}
	for _, name := range names {
		if e, ok := readEntry(dir, name, cached[name]); ok {
			current[name] = e
		}
	}
	if !maps.Equal(cached, current) {
		if data, err := json.Marshal(current); err == nil {
			_ = replaceFile(filepath.Join(dir, listCache), data) // without it the next list is only slower
		}
	}
	all := slices.SortedFunc(maps.Values(current), func(a, b listEntry) int {
		return cmp.Or(b.Started.Compare(a.Started), cmp.Compare(a.Lab, b.Lab), cmp.Compare(b.Changed, a.Changed), cmp.Compare(b.File, a.File))
	})
	return slices.CompactFunc(all, func(a, b listEntry) bool {
		return a.Verdict != "" && a.Verdict == b.Verdict && a.Lab == b.Lab && a.Started.Equal(b.Started)
	})
}

// readEntry reads the result beside a page. Without one, only a name that Save gave makes the page a report.
func readEntry(dir, name string, cached listEntry) (listEntry, bool) {
	e := listEntry{File: name}
	file := filepath.Join(dir, strings.TrimSuffix(name, ".html")+".json")
	if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() {
		e.Size, e.Changed = info.Size(), info.ModTime().UnixNano()
		if cached.File == name && cached.Size == e.Size && cached.Changed == e.Changed {
			return cached, true
		}
		if saved, ok := readHead(file); ok {
			e.Lab, e.Title, e.Verdict, e.Started = saved.Lab, saved.Title, saved.Verdict, saved.Started
			return e, true
		}
	}
	parts := savedName.FindStringSubmatch(name)
	if parts == nil {
		return e, false
	}
	started, err := time.ParseInLocation("20060102-150405", parts[2], time.Local)
	e.Lab, e.Started = parts[1], started
	return e, err == nil
}

// readHead decodes only the fields that a listEntry shares with a result, which every release has written.
// A drill has findings and a name, where a run has a lab.
func readHead(file string) (_ listEntry, ok bool) {
	var saved struct {
		listEntry
		Name     string          `json:"name"`
		Findings json.RawMessage `json:"findings"`
	}
	data, err := os.ReadFile(file)
	if err != nil || json.Unmarshal(data, &saved) != nil {
		return listEntry{}, false
	}
	if saved.Findings != nil {
		saved.Lab, saved.Title = cmp.Or(saved.Name, "drill"), "A drill of your service"
	}
	return saved.listEntry, saved.Lab != "" && saved.Verdict != ""
}
