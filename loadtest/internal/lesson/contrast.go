package lesson

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"headroom/loadtest/internal/spec"
)

const flawMark = "THE FLAW"

// An Excerpt is a few lines of a broken or a fixed variant.
type Excerpt struct {
	Role, Title string
	Lines       []codeLine
	// Shortened says that the lines are from a file, with others left out between them.
	Shortened bool
}

// Contrast returns a lab's flaw and its fix in a few lines each: the lines that it chose from a pair of files, or else
// the settings that its first fix changes. It is empty if the lab has neither.
func Contrast(lab *spec.Lab) ([]Excerpt, error) {
	for _, d := range lab.Diffs {
		if len(d.BrokenLines) > 0 && len(d.FixedLines) > 0 {
			broken, brokenErr := excerpt("broken", d.Broken, d.BrokenLines)
			fixed, fixedErr := excerpt("fixed", d.Fixed, d.FixedLines)
			return []Excerpt{broken, fixed}, errors.Join(brokenErr, fixedErr)
		}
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

// excerpt takes, for each fragment, the next line of the file that contains it.
func excerpt(role, name string, fragments []string) (Excerpt, error) {
	file, err := readListing(name)
	if err != nil {
		return Excerpt{}, err
	}
	rest := slices.DeleteFunc(strings.Split(file.Text, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	e := Excerpt{Role: role, Title: path.Base(name), Shortened: true}
	var margin string
	for n, fragment := range fragments {
		i := slices.IndexFunc(rest, func(line string) bool { return strings.Contains(line, fragment) })
		if i < 0 {
			return Excerpt{}, fmt.Errorf("%s has no line with %q after the lines chosen before it", name, fragment)
		}
		if n == 0 {
			margin = indentOf(rest[i])
		} else if i > 0 {
			e.Lines = append(e.Lines, codeLine{Text: strings.TrimPrefix(indentOf(rest[0]), margin) + "…"})
		}
		line := codeLine{Text: strings.TrimPrefix(rest[i], margin)}
		if strings.Contains(line.Text, flawMark) {
			line.Class = "removed"
		}
		e.Lines, rest = append(e.Lines, line), rest[i+1:]
	}
	return e, nil
}

func indentOf(line string) string { return strings.TrimSuffix(line, strings.TrimLeft(line, "\t")) }
