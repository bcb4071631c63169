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

// design lists every package of internal, each with those that it may import. All may import stats.
var design = []struct{ pkg, mayImport string }{
	{"stats", ""},
	{"version", ""},

	// Describe a lab and its result.
	{"spec", ""},
	{"catalog", ""},
	{"yamlfile", ""},
	{"labfile", "spec catalog yamlfile"},
	{"result", "spec"},

	// Run things.
	{"shop", ""},
	{"relay", ""},
	{"stack", "catalog"},
	{"load", "spec stack"},

	// Measure and predict. Nothing that measures knows the model.
	{"scrape", "stack"},
	{"blocked", ""},
	{"observe", "spec result stack scrape blocked"},
	{"machine", "spec result stack load scrape"},
	{"figures", "spec catalog result load scrape"},
	{"model", "spec catalog"},

	// Judge.
	{"audit", "catalog stack"},
	{"diagnose", "spec result"},
	{"run", "spec catalog labfile result stack load scrape observe machine figures model audit diagnose"},

	// Show. None of these runs anything.
	{"render", ""},
	{"render/chart", "result render"},
	{"lesson", "spec catalog labfile render"},
	{"report", "spec result render render/chart lesson"},
	{"course", "spec result model diagnose render render/chart lesson report"},

	// The drill. Its verdict follows from the record alone.
	{"drill/secret", ""},
	{"drill/record", ""},
	{"drill/reach", ""},
	{"drill/file", "yamlfile drill/secret"},
	{"drill/curl", "yamlfile drill/secret drill/file"},
	{"drill/send", "drill/reach drill/secret drill/record drill/file"},
	{"drill/standin", "drill/reach drill/secret drill/record drill/file"},
	{"drill/sessions", "drill/reach drill/secret drill/record"},
	{"drill/dbrelay", "relay drill/record"},
	{"drill/evidence", "drill/record"},
	{"drill/causes", "result model render drill/record drill/file drill/evidence"},
	{"drill/page", "spec result render render/chart lesson"},
	{"drill", "render drill/reach drill/secret drill/record drill/file drill/send drill/standin drill/sessions drill/dbrelay drill/evidence"},
	{"spring", "relay result stack drill drill/record drill/file drill/causes"},
	{"spring/experiment", "result spring drill/secret drill/record drill/file drill/send drill/standin drill/evidence"},

	// The other commands.
	{"archive", "spec result render report course drill/page"},
	{"live", "spec catalog result stack load observe diagnose"},
	{"mystery", "spec catalog result machine diagnose"},
	{"console", "spec catalog labfile result stack load scrape observe machine diagnose render lesson course archive live mystery"},
	{"workshop", "spec catalog labfile result shop stack scrape machine audit run archive spring"},
	{"sheet", ""},
	{"bench", "spec catalog stack load scrape machine figures model audit sheet"},
	{"chaos", "catalog shop relay stack scrape audit sheet"},
	{"doctor", "stack load"},
	{"starter", "version"},
	{"dashboards", "result"},
	{"cli", "spec catalog labfile result stack load blocked model audit diagnose run report course drill drill/file drill/curl drill/causes drill/page " +
		"archive live mystery console workshop sheet bench chaos doctor starter version spring/experiment"},

	// Only tests import these.
	{"browsertest", ""},
	{"result/resulttest", "result"},
	{"stack/stacktest", "shop stack"},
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

func TestImportsRunOneWay(t *testing.T) {
	allowed := map[string][]string{}
	for _, d := range design {
		for other := range strings.FieldsSeq(d.mayImport) {
			assert.Contains(t, allowed, other, "%s may import only packages that are listed before it", d.pkg)
		}
		allowed[d.pkg] = append(strings.Fields(d.mayImport), "stats")
	}
	all := imports(t)
	for pkg, paths := range all {
		for _, imported := range paths {
			if other, ours := strings.CutPrefix(imported, internal); ours {
				assert.Contains(t, allowed[pkg], other, "%s must not import %s", pkg, other)
			}
		}
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(allowed)), slices.Collect(maps.Keys(all)), "the design lists every package")
}

func TestTheArchitecturePageNamesEveryPackage(t *testing.T) {
	page, err := os.ReadFile("../../docs/architecture.md")
	require.NoError(t, err)
	for _, d := range design {
		assert.True(t, strings.HasSuffix(d.pkg, "test") || strings.Contains(string(page), "`"+d.pkg+"`"), d.pkg)
	}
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
