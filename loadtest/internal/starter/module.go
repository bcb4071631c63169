package starter

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"headroom/services"
)

// reserved has the first elements of a path to which the go command gives another meaning.
var reserved = []string{"all", "cmd", "go", "std", "tool", "toolchain", "work"}

// checkModule refuses a path under which the copy would not build.
func checkModule(path string) error {
	elements := strings.Split(path, "/")
	_, _, versionOK := module.SplitPathVersion(path)
	err := module.CheckImportPath(path)
	switch {
	case err != nil:
		err = errors.Unwrap(err)
	case !versionOK:
		err = errors.New("a version at its end must be v2 or later")
	case slices.Contains(reserved, elements[0]) || slices.Contains(elements, "vendor"):
		err = errors.New("the go command reserves that name")
	default:
		return nil
	}
	return badModule(path, err)
}

func badModule(path string, why error) error {
	return fmt.Errorf("%.80q cannot be the module's path: %w; use one like example.com/shop/order", path, why)
}

// addModule adds go.mod and go.sum. They keep every version that Headroom is built with, so the copy
// builds from the same module cache. A module that no copied file imports is marked as indirect.
func (c copier) addModule() error {
	text, errMod := services.Tree.ReadFile("go.mod")
	sums, errSum := services.Tree.ReadFile("go.sum")
	source, errParse := modfile.Parse("go.mod", text, nil)
	if err := errors.Join(errMod, errSum, errParse); err != nil {
		return err
	}
	direct := map[string]bool{}
	for imported := range c.imports {
		direct[provider(source.Require, imported)] = true
	}
	var required []*modfile.Require
	for _, r := range source.Require {
		if r.Mod.Path == c.Module {
			return badModule(c.Module, errors.New("the copy depends on a module of that name"))
		}
		required = append(required, &modfile.Require{Mod: r.Mod, Indirect: !direct[r.Mod.Path]})
	}

	file := new(modfile.File)
	if err := errors.Join(file.AddModuleStmt(c.Module), file.AddGoStmt(source.Go.Version)); err != nil {
		return err
	}
	file.SetRequireSeparateIndirect(required)
	file.Cleanup()
	c.add("go.mod", modfile.Format(file.Syntax))
	c.add("go.sum", sums)
	return nil
}

// provider returns the module that holds a package: of those whose path begins its own, the longest.
func provider(modules []*modfile.Require, imported string) (longest string) {
	for _, r := range modules {
		if strings.HasPrefix(imported+"/", r.Mod.Path+"/") && len(r.Mod.Path) > len(longest) {
			longest = r.Mod.Path
		}
	}
	return longest
}
