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

// A Contrast is a lab's flaw and its fix, short enough for a slide. It has either a broken and a fixed
// excerpt, or else the settings that the first fix changes and an excerpt of the recipe.
type Contrast struct {
	// Broken and Fixed are the titles of the variants that Settings compares.
	Broken, Fixed string
	Settings      []explainedChanges
	Excerpts      []Excerpt
}

// An Excerpt is a few lines of a broken or a fixed file.
type Excerpt struct {
	Role, Title string
	Lines       []codeLine
}

// ReadContrast takes the lines that the lab chose. The result is empty if it chose none and no fix changes a setting.
func ReadContrast(lab *spec.Lab) (Contrast, error) {
	for _, d := range lab.Diffs {
		if len(d.BrokenLines) > 0 && len(d.FixedLines) > 0 {
			broken, brokenErr := excerpt("broken", d.Broken, d.BrokenLines)
			fixed, fixedErr := excerpt("fixed", d.Fixed, d.FixedLines)
			return Contrast{Excerpts: []Excerpt{broken, fixed}}, errors.Join(brokenErr, fixedErr)
		}
	}
	var c Contrast
	if all := changes(lab); len(all) > 0 {
		c = Contrast{Broken: all[0].Broken, Fixed: all[0].Fixed, Settings: explain(all[0].Settings)}
	}
	if len(lab.Code) == 0 || len(lab.CodeLines) == 0 {
		return c, nil
	}
	recipe, err := ReadRecipe(lab.Code[0])
	if err != nil {
		return Contrast{}, err
	}
	key, err := excerpt("fixed", strings.TrimPrefix(recipe.Go.Path, "services/"), lab.CodeLines)
	key.Title = "The key lines of the recipe " + key.Title
	c.Excerpts = []Excerpt{key}
	return c, err
}

// excerpt takes, for each fragment, the next line of the file that contains it.
func excerpt(role, name string, fragments []string) (Excerpt, error) {
	file, err := readListing(name)
	if err != nil {
		return Excerpt{}, err
	}
	rest := slices.DeleteFunc(strings.Split(file.Text, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	e := Excerpt{Role: role, Title: path.Base(name)}
	var margin string
	for n, fragment := range fragments {
		i := slices.IndexFunc(rest, func(line string) bool { return strings.Contains(line, fragment) })
		if i < 0 {
			return Excerpt{}, fmt.Errorf("%s has no line with %q after the lines chosen before it", name, fragment)
		}
		if n == 0 {
			margin = indentOf(rest[i])
		} else if slices.ContainsFunc(rest[:i], isCode) {
			e.Lines = append(e.Lines, codeLine{Text: strings.TrimPrefix(indentOf(rest[slices.IndexFunc(rest, isCode)]), margin) + "…"})
		}
		line := codeLine{Text: strings.TrimPrefix(rest[i], margin)}
		if strings.Contains(line.Text, flawMark) {
			line.Class = "removed"
		}
		e.Lines, rest = append(e.Lines, line), rest[i+1:]
	}
	return e, nil
}

func isCode(line string) bool { return !commentLine.MatchString(line) }

func indentOf(line string) string { return strings.TrimSuffix(line, strings.TrimLeft(line, "\t")) }
