package starter

import (
	"embed"
	"io/fs"
	"strings"

	"headroom/loadtest/internal/version"
)

// template has the files that only a copy has. Package dashboards generates its deploy/dashboard.json.
//
//go:embed template
var template embed.FS

// addTemplate adds those files, with their blanks filled in and their variables renamed. A file named
// dot.x becomes .x: under its own name, git would obey it here.
func (c copier) addTemplate() error {
	blanks := strings.NewReplacer("{{module}}", c.Module, "{{name}}", c.Name, prefix(DefaultName), prefix(c.Name), "{{version}}", version.String())
	return fs.WalkDir(template, "template", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := template.ReadFile(name)
		name = strings.Replace(strings.TrimPrefix(name, "template/"), "dot.", ".", 1)
		c.add(name, []byte(blanks.Replace(string(text))))
		return err
	})
}
