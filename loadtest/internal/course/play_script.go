package course

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"testing/fstest"

	"headroom/loadtest"
)

const (
	playPath      = "play.js"
	drawingFolder = "internal/console/page/"
)

//go:embed script/play*.js
var playModules embed.FS

var (
	importLine = regexp.MustCompile(`(?m)^import (\{[\w\s,]+\}) from '(?:[^']*/)?([^'/]+)';`)
	exportLine = regexp.MustCompile(`(?m)^export ((?:function|const|class) (\w+))`)
	otherLine  = regexp.MustCompile(`(?m)^(?:import|export)\b.*`)
)

// addPlayScript joins the player's modules into one plain script, because Chromium loads no module from a file.
func (s site) addPlayScript() error {
	l := linker{linked: map[string]bool{}}
	err := l.link(playPath)
	script := "(() => {\n'use strict';\nconst modules = {};\n" + l.out.String() + "})();\n"
	s.files[playPath] = &fstest.MapFile{Data: []byte(script), Mode: 0o444}
	return err
}

// A linker writes each module once, after those that it imports, in a scope of its own.
type linker struct {
	linked map[string]bool
	out    strings.Builder
}

func (l *linker) link(name string) error {
	if l.linked[name] {
		return nil
	}
	l.linked[name] = true
	source, err := fs.ReadFile(playModules, path.Join("script", name))
	if err != nil {
		if source, err = loadtest.Drawing.ReadFile(drawingFolder + name); err != nil {
			return err
		}
	}
	text := string(source)
	for _, found := range importLine.FindAllStringSubmatch(text, -1) {
		if err := l.link(found[2]); err != nil {
			return err
		}
	}
	var exported []string
	for _, found := range exportLine.FindAllStringSubmatch(text, -1) {
		exported = append(exported, found[2])
	}
	text = exportLine.ReplaceAllString(importLine.ReplaceAllString(text, "const $1 = modules['$2'];"), "$1")
	if line := otherLine.FindString(text); line != "" {
		return fmt.Errorf("%s: the site's script takes only named imports and exported declarations, not %q", name, line)
	}
	fmt.Fprintf(&l.out, "modules['%s'] = (() => {\n%s\nreturn { %s };\n})();\n", name, text, strings.Join(exported, ", "))
	return nil
}
