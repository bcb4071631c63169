// Package e2e holds the tests of the lab program as a whole. This file holds its design.
package e2e

import (
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const internal = "headroom/loadtest/internal/"

// design lists the folders of internal, each with the other folders that it may import.
var design = []struct{ folder, mayImport string }{
	{"spec", ""},
	{"result", "spec"},
	{"diagnose", "spec result"},
	{"report", "spec result diagnose"},
	{"dashboards", "result"},
	{"starter", ""},
	{"shop", ""},
	{"stack", "spec shop"},
	{"load", "spec stack"},
	{"model", "spec"},
	{"metrics", "spec result stack load model"},
	{"verify/audit", "stack"},
	{"run", "spec result stack load model metrics diagnose verify/audit"},
	{"verify", "spec result shop stack load model metrics verify/audit"},
	{"live", "spec result report shop stack load metrics diagnose"},
	{"workshop", "spec result report shop stack metrics verify/audit run"},
	{"cli", "spec result report stack load model metrics diagnose verify/audit run verify live workshop starter"},
}

// imports returns what each package of internal imports, without its tests.
func imports(t *testing.T) map[string][]string {
	byPackage := map[string][]string{}
	require.NoError(t, fs.WalkDir(os.DirFS("../internal"), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || strings.Contains(name, "testdata/") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../internal/"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		paths := byPackage[path.Dir(name)]
		for _, imported := range file.Imports {
			paths = append(paths, strings.Trim(imported.Path.Value, `"`))
		}
		byPackage[path.Dir(name)] = paths
		return nil
	}))
	return byPackage
}

// folderOf counts a subfolder as part of its parent. The audit stands alone, since every run ends with it.
func folderOf(pkg string) string {
	if pkg == "verify/audit" {
		return pkg
	}
	folder, _, _ := strings.Cut(pkg, "/")
	return folder
}

func TestImportsRunOneWay(t *testing.T) {
	allowed := map[string][]string{}
	for _, d := range design {
		for other := range strings.FieldsSeq(d.mayImport) {
			assert.Contains(t, allowed, other, "%s may import only folders that are listed before it", d.folder)
		}
		allowed[d.folder] = append(strings.Fields(d.mayImport), d.folder)
	}
	found := map[string]bool{}
	for pkg, paths := range imports(t) {
		found[folderOf(pkg)] = true
		for _, imported := range paths {
			if other, ours := strings.CutPrefix(imported, internal); ours {
				assert.Contains(t, allowed[folderOf(pkg)], folderOf(other), "%s must not import %s", pkg, other)
			}
		}
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(allowed)), slices.Collect(maps.Keys(found)), "the design lists every folder")
}

func TestALabAndAResultArePlainData(t *testing.T) {
	all := imports(t)
	for pkg, beyondStandard := range map[string]string{
		"spec":   `^$`,
		"result": `^(` + internal + `spec|golang.org/x/text/.*)$`,
	} {
		require.NotEmpty(t, all[pkg])
		for _, imported := range all[pkg] {
			if first, _, _ := strings.Cut(imported, "/"); first == "headroom" || strings.Contains(first, ".") {
				assert.Regexp(t, beyondStandard, imported, "%s must not import %s", pkg, imported)
			}
		}
	}
}
