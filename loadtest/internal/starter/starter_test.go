package starter

import (
	"go/format"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var labWords = regexp.MustCompile(`(?i).*(\b(labs?|faults?|broken|variants?|exercises?|lessons?|on purpose|harness)\b|mode"|reconcile\.enabled|summary\.admission"|headroom/services).*`)

var grafanaKeys = regexp.MustCompile(`"(mode|displayMode)":`)

func TestTheCopyHoldsNothingOfTheLabs(t *testing.T) {
	files, err := render(Options{"example.com/shop", DefaultName})
	require.NoError(t, err)
	for name, file := range files {
		kind := path.Ext(name)
		text := string(file.Data)
		if name == "deploy/dashboard.json" {
			text = grafanaKeys.ReplaceAllString(text, "")
		}
		if name != "go.sum" {
			assert.Empty(t, labWords.FindAllString(name+"\n"+text, -1), name)
		}
		if kind == ".go" {
			formatted, err := format.Source(file.Data)
			require.NoError(t, err, name)
			assert.Equal(t, string(formatted), string(file.Data), name)
		}
	}
	assert.Contains(t, files, "internal/checkout/checkout_test.go")
	assert.Regexp(t, `(?m)gin-gonic/gin \S+$`, string(files["go.mod"].Data))
}

func TestABadModulePathIsRefusedAndNothingIsWritten(t *testing.T) {
	parent := t.TempDir()
	for _, module := range []string{
		"", "my shop", "/shop", "shop/", "../shop", "a//b", "-shop", "https://example.com/shop", "shop\nreplace", `sh"op`,
		"example.com/shop@v1", "example.com/shop/v1", "go", "std", "example.com/vendor/shop", "github.com/gin-gonic/gin",
	} {
		assert.ErrorContains(t, Write(filepath.Join(parent, "new", "shop"), Options{module, DefaultName}), "cannot be the module's path", module)
	}
	assertHolds(t, parent)
	for _, module := range []string{"shop", "example.com/Shop/v2", "git.example.com/a_b/c-d"} {
		assert.NoError(t, Write(t.TempDir(), Options{module, DefaultName}))
	}
}

func TestAFolderThatIsNotEmptyIsRefusedAndLeftAlone(t *testing.T) {
	dir := t.TempDir()
	mine := filepath.Join(dir, ".mine")
	require.NoError(t, os.WriteFile(mine, []byte("mine"), 0o600))
	assert.ErrorContains(t, Write(dir, Options{"shop", DefaultName}), "is not empty (it has .mine)")
	assert.ErrorContains(t, Write(mine, Options{"shop", DefaultName}), "not a directory")
	assertHolds(t, dir, ".mine")
}

func assertHolds(t *testing.T, dir string, want ...string) {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	assert.Equal(t, want, names)
}
