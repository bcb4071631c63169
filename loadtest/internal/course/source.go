package course

import (
	"path"

	"headroom/loadtest/internal/lesson"
	"headroom/loadtest/internal/render"
)

// addSource adds the page of a file that a lesson links to.
func (s site) addSource(file string) error {
	code, err := lesson.SourceHTML(file)
	if err != nil {
		return err
	}
	name := path.Base(file)
	return s.add(lesson.SourcePath(file), render.Shell{Title: name}, "site-source", map[string]any{"Name": name, "Code": code})
}
