package lesson

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"headroom/loadtest/internal/spec"
)

var (
	fenceLanguages = map[string]string{".go": "go", ".java": "java", ".yml": "yaml", ".sql": "sql"}
	diffSigns      = map[string]string{"added": "+", "removed": "-"}
)

// CodeMarkdown returns what Code shows, for a lesson's README. Its links to the files start with
// root, the way from the lesson's folder to the top of the repository.
func CodeMarkdown(lab *spec.Lab, root string) (string, error) {
	code, err := readCode(lab)
	if err != nil {
		return "", err
	}
	link := func(file string) string { return fmt.Sprintf("[%s](%s)", file, path.Join(root, file)) }

	var blocks []string
	if len(code.Diffs) > 0 {
		blocks = append(blocks, "### The change in the service")
	}
	for _, diff := range code.Diffs {
		blocks = append(blocks, fmt.Sprintf("Lines with `-` are only in the broken file, %s.\nLines with `+` are only in the fixed file, %s.",
			link(diff.BrokenPath), link(diff.FixedPath)), fenced("diff", diff.unified()))
	}
	for _, r := range code.Recipes {
		blocks = append(append(blocks, "### "+r.Title), r.About...)
		blocks = append(blocks, fmt.Sprintf("The recipe is in %s.", link(r.Dir)))
		for _, imported := range r.Imported {
			blocks = append(blocks, fmt.Sprintf("Its Go code also needs %s.", link(imported.Path)))
		}
		for _, l := range append([]listing{r.Go}, r.Beside...) {
			caption := strings.TrimSpace(fmt.Sprintf("**%s:** %s. %s", l.Language, link(l.Path), l.Note()))
			blocks = append(blocks, caption, fenced(fenceLanguages[path.Ext(l.Path)], l.Shown))
		}
	}
	if len(code.Changes) > 0 {
		blocks = append(blocks, "### The settings that changed")
	}
	for _, changed := range code.Changes {
		var items []string
		for _, s := range changed.Settings {
			items = append(items, fmt.Sprintf("- `%s` from `%s` to `%s`", s.Name, s.From, s.To))
		}
		blocks = append(blocks, fmt.Sprintf("From “%s” to “%s”:", changed.Broken, changed.Fixed), strings.Join(items, "\n"))
	}
	return strings.Join(blocks, "\n\n") + "\n", nil
}

func fenced(language, text string) string { return "```" + language + "\n" + text + "```" }

func (d CodeDiff) unified() string {
	var out strings.Builder
	for i, hunk := range d.Hunks {
		if i > 0 {
			out.WriteString("@@\n")
		}
		for _, line := range hunk {
			out.WriteString(strings.TrimRight(cmp.Or(diffSigns[line.Class], " ")+line.Text, " ") + "\n")
		}
	}
	return out.String()
}
