package starter

import (
	"bytes"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing/fstest"

	"headroom/services"
)

const (
	ours    = "headroom/services/"
	program = "order/cmd/order-reference"
	// harness starts PostgreSQL for Headroom's own tests. A test file that imports it stays behind.
	harness = "labkit/harness/"
)

// destination returns where a path under services/ lies in the copy.
func (c copier) destination(name string) string {
	if rest, ok := strings.CutPrefix(name, program); ok {
		return "cmd/" + c.Name + rest
	}
	if rest, ok := strings.CutPrefix(name, "order/"); ok {
		return rest
	}
	return "internal/" + name
}

// A copier collects the files of a copy.
type copier struct {
	Options
	files fstest.MapFS
	// imports has every path that the files import, as it was before it was rewritten.
	imports map[string]bool
}

func (c copier) add(name string, text []byte) { c.files[name] = &fstest.MapFile{Data: text} }

// addPackage adds a package and those of ours that it imports. Each comes with its tests.
func (c copier) addPackage(dir string) error {
	return fs.WalkDir(services.Tree, dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			if code, _ := fs.Glob(services.Tree, name+"/*.go"); name != dir && code != nil {
				return fs.SkipDir // a folder without code, such as migrations, is part of the package
			}
			return nil
		}
		text, err := services.Tree.ReadFile(name)
		if err != nil {
			return err
		}
		if path.Ext(name) == ".go" {
			return c.addCode(name, c.rename(name, text))
		}
		c.add(c.destination(name), text)
		return nil
	})
}

func (c copier) addCode(name string, text []byte) error {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, name, text, parser.ParseComments)
	if err != nil {
		return err
	}
	needsHarness := func(spec *ast.ImportSpec) bool { return strings.HasPrefix(importPath(spec), ours+harness) }
	if strings.HasSuffix(name, "_test.go") && slices.ContainsFunc(file.Imports, needsHarness) {
		return nil
	}
	for _, spec := range file.Imports {
		imported := importPath(spec)
		seen := c.imports[imported]
		c.imports[imported] = true
		dir, isOurs := strings.CutPrefix(imported, ours)
		if !isOurs {
			continue
		}
		spec.EndPos, spec.Path.Value = spec.End(), strconv.Quote(c.Module+"/"+c.destination(dir))
		if !seen {
			if err := c.addPackage(dir); err != nil {
				return err
			}
		}
	}
	var rewritten bytes.Buffer
	err = format.Node(&rewritten, positions, file) // it sorts the imports too
	c.add(c.destination(name), rewritten.Bytes())
	return err
}

func importPath(spec *ast.ImportSpec) string { return strings.Trim(spec.Path.Value, "\"`") }
