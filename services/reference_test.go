package services

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	ours = "headroom/services/"
	// harnessFile starts PostgreSQL for a package's tests when no server is named. It alone may import labkit.
	harnessFile = "harness_test.go"
)

// reference returns the folder of each package that the reference's program needs, for its tests too.
func reference(t *testing.T) map[string]bool {
	found := map[string]bool{}
	var visit func(dir string)
	visit = func(dir string) {
		found[dir] = true
		names, err := filepath.Glob(dir + "/*.go")
		require.NoError(t, err)
		require.NotEmpty(t, names, dir)
		for _, name := range names {
			if path.Base(name) == harnessFile {
				continue
			}
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
			require.NoError(t, err)
			for _, spec := range file.Imports {
				imported, isOurs := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), ours)
				if isOurs && assert.NotRegexp(t, "^labkit/", imported, "%s imports labkit", name) && !found[imported] {
					visit(imported)
				}
			}
		}
	}
	visit("order/cmd/order-reference")
	return found
}

func TestTheReferenceAndItsTestsImportNothingOfLabkitAndPlatformHoldsNothingElse(t *testing.T) {
	needed := reference(t)
	packages, err := filepath.Glob("platform/*")
	require.NoError(t, err)
	for _, dir := range packages {
		assert.True(t, needed[dir], "the reference does not use %s, so it belongs in labkit", dir)
	}
}

func TestAHarnessFileHoldsNoTestOrHelper(t *testing.T) {
	for dir := range reference(t) {
		names, err := filepath.Glob(path.Join(dir, harnessFile))
		require.NoError(t, err)
		for _, name := range names {
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
			require.NoError(t, err)
			for _, declaration := range file.Decls {
				if function, ok := declaration.(*ast.FuncDecl); ok && function.Recv == nil {
					assert.Equal(t, "TestMain", function.Name.Name, name)
				}
			}
		}
	}
}
