package course

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"headroom/loadtest"
	"headroom/loadtest/internal/lesson"
	"headroom/loadtest/internal/spec"
)

const outlineFile, hourHeading = "labs/README.md", "One hour"

// outlineLine is a row of a table or an item of a list that links to a lab, and then says something about it.
var outlineLine = regexp.MustCompile(`^(?:\||\d+\.) \[[^]]+\]\(\d+-([^/]+)/README\.md\)(?: \||:) (.+?)(?: \|)?$`)

// An outline is the ways into the course that the front page offers.
type outline struct {
	Hour  []entry
	Parts []part
}

type part struct {
	Title string
	Labs  []entry
}

// An entry is a lab in a list of links. Its Note is its symptom, or why it is on the path for one hour.
type entry struct {
	*spec.Lab
	Number    int
	URL, Note string
}

func readOutline(labs []*spec.Lab) (outline, error) {
	text, err := loadtest.Labs.ReadFile(outlineFile)
	if err != nil {
		return outline{}, err
	}
	var o outline
	for _, section := range strings.Split(string(text), "\n## ")[1:] {
		heading, body, _ := strings.Cut(section, "\n")
		heading = strings.TrimSpace(heading)
		entries, err := readEntries(body, labs)
		switch {
		case err != nil:
			return outline{}, err
		case heading == hourHeading:
			o.Hour = entries
		case len(entries) > 0:
			o.Parts = append(o.Parts, part{heading, entries})
		}
	}
	return o, nil
}

func readEntries(section string, labs []*spec.Lab) (entries []entry, _ error) {
	for line := range strings.Lines(section) {
		m := outlineLine.FindStringSubmatch(strings.TrimSpace(line))
		if m == nil {
			continue
		}
		i := slices.IndexFunc(labs, func(lab *spec.Lab) bool { return lab.Name == m[1] })
		if i < 0 {
			return nil, fmt.Errorf("%s lists %s, which is not a lab", outlineFile, m[1])
		}
		entries = append(entries, entry{labs[i], i + 1, lesson.LabPath(m[1]), m[2]})
	}
	return entries, nil
}
