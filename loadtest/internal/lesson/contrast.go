package lesson

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"headroom/loadtest/internal/spec"
	"headroom/services"
)

const (
	flawMark = "THE FLAW"
	// linesBefore and linesAfter surround the line that an excerpt is about.
	linesBefore, linesAfter = 5, 3
)

// An Excerpt is a few lines of a broken or a fixed variant.
type Excerpt struct {
	Role, Title string
	Lines       []codeLine
	// Shortened says that the lines are from a file, without its comments and plain checks of errors.
	Shortened bool
}

// Contrast returns a lab's flaw and its fix in a few lines each: from its first pair of files, or else
// from the settings that its first fix changes. It is empty if the lab has neither.
func Contrast(lab *spec.Lab) ([]Excerpt, error) {
	if len(lab.Diffs) > 0 {
		return contrastFiles(lab.Diffs[0].Broken, lab.Diffs[0].Fixed)
	}
	all := changes(lab)
	if len(all) == 0 {
		return nil, nil
	}
	broken, fixed := Excerpt{Role: "broken", Title: all[0].Broken}, Excerpt{Role: "fixed", Title: all[0].Fixed}
	for _, s := range all[0].Settings {
		broken.Lines = append(broken.Lines, codeLine{Class: "removed", Text: s.Name + ": " + s.From})
		fixed.Lines = append(fixed.Lines, codeLine{Class: "added", Text: s.Name + ": " + s.To})
	}
	return []Excerpt{broken, fixed}, nil
}

func contrastFiles(brokenPath, fixedPath string) ([]Excerpt, error) {
	broken, brokenErr := statements(brokenPath)
	fixed, fixedErr := statements(fixedPath)
	if err := errors.Join(brokenErr, fixedErr); err != nil {
		return nil, err
	}
	flaw := slices.IndexFunc(broken, func(line string) bool { return strings.Contains(line, flawMark) })
	if flaw < 0 {
		return nil, fmt.Errorf("%s has no line marked %s", brokenPath, flawMark)
	}
	flawed := around(broken, flaw)
	var mended []string
	for i := range fixed {
		if lines := around(fixed, i); mended == nil || likeness(flawed, lines) > likeness(flawed, mended) {
			mended = lines
		}
	}
	return []Excerpt{
		{"broken", path.Base(brokenPath), marked(flawed, "removed", func(line string) bool { return strings.Contains(line, flawMark) }), true},
		{"fixed", path.Base(fixedPath), marked(mended, "added", func(line string) bool { return !slices.ContainsFunc(broken, sameCode(line)) }), true},
	}, nil
}

var (
	errorCheck = regexp.MustCompile(`(?m)^\t+if err != nil \{\n\t+return .*err\n\t+\}\n`)
	codeName   = regexp.MustCompile(`\w+`)
)

// statements returns the lines of a file that do something, and the comment that marks the flaw.
func statements(name string) (lines []string, _ error) {
	l, err := readListing(services.Source, name)
	for line := range strings.SplitSeq(errorCheck.ReplaceAllString(l.Text, ""), "\n") {
		if strings.TrimSpace(line) != "" && (!commentLine.MatchString(line) || strings.Contains(line, "// "+flawMark)) {
			lines = append(lines, line)
		}
	}
	return lines, err
}

// around returns a line with its neighbours in the same declaration.
func around(lines []string, at int) []string {
	indented := func(i int) bool { return strings.HasPrefix(lines[i], "\t") }
	from, to := at, at
	for from > max(0, at-linesBefore) && (indented(from) || lines[from] == "}") {
		from--
	}
	for to < min(len(lines)-1, from+linesBefore+linesAfter) && lines[to] != "}" {
		to++
	}
	return lines[from : to+1]
}

// likeness counts the names that two pieces of code share, which finds where the fixed file does the flawed work.
func likeness(a, b []string) (shared int) {
	names := codeName.FindAllString(strings.Join(a, "\n"), -1)
	slices.Sort(names)
	others := codeName.FindAllString(strings.Join(b, "\n"), -1)
	for _, name := range slices.Compact(names) {
		if slices.Contains(others, name) {
			shared++
		}
	}
	return shared
}

func sameCode(line string) func(string) bool {
	return func(other string) bool { return strings.TrimSpace(other) == strings.TrimSpace(line) }
}

// marked gives a class to the chosen lines, and removes the indent that all lines share.
func marked(lines []string, class string, chosen func(string) bool) (out []codeLine) {
	indent := len(lines[0])
	for _, line := range lines {
		indent = min(indent, len(line)-len(strings.TrimLeft(line, "\t")))
	}
	for _, line := range lines {
		l := codeLine{Text: line[indent:]}
		if chosen(line) {
			l.Class = class
		}
		out = append(out, l)
	}
	return out
}
