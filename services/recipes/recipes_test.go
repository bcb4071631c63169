package recipes_test

import (
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services"
)

var (
	goImports = regexp.MustCompile(`^"(github\.com/(gin-gonic/gin|jackc/pgx/v5|failsafe-go/failsafe-go)|` +
		`golang\.org/x/sync|go\.opentelemetry\.io/otel|[a-z]+)(/.+)?"$`)
	javaImports = regexp.MustCompile(`^import (java|javax|com\.sun\.net\.httpserver|com\.zaxxer\.hikari)\.`)
)

// recipes returns the folder of each recipe that stands alone.
func recipes(t *testing.T) (names []string) {
	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	for _, entry := range entries {
		if entry.IsDir() && !slices.Contains([]string{"testdata", "config", "several"}, entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	require.NotEmpty(t, names)
	return names
}

func read(t *testing.T, file string) string {
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	return string(text)
}

// source returns the one file that matches the pattern and is not a test.
func source(t *testing.T, pattern, testSuffix string) string {
	files, err := filepath.Glob(pattern)
	require.NoError(t, err)
	files = slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, testSuffix) })
	require.Len(t, files, 1, pattern)
	return files[0]
}

func TestEveryRecipeStandsAloneAndSaysWhenNotToUseIt(t *testing.T) {
	for _, name := range recipes(t) {
		t.Run(name, func(t *testing.T) {
			goFile, javaFile := source(t, name+"/*.go", "_test.go"), source(t, name+"/*.java", "Check.java")
			for _, file := range []string{goFile, javaFile} {
				assert.Contains(t, read(t, file), "Do not use it", file)
			}
			parsed, err := parser.ParseFile(token.NewFileSet(), goFile, nil, parser.ImportsOnly)
			require.NoError(t, err)
			for _, imported := range parsed.Imports {
				assert.Regexp(t, goImports, imported.Path.Value)
				assert.NotContains(t, imported.Path.Value, "headroom")
			}
			for line := range strings.Lines(read(t, javaFile)) {
				if strings.HasPrefix(line, "import ") {
					assert.Regexp(t, javaImports, line)
				}
			}
			assert.Contains(t, read(t, name+"/example_test.go"), "func Example()")
			assert.Contains(t, read(t, name+"/"+name+"_test.go"), "func Test")
		})
	}
}

func TestALabCanNameEveryRecipeAndConfiguration(t *testing.T) {
	configurations, err := filepath.Glob("config/*")
	require.NoError(t, err)
	var listed []string
	for _, recipe := range services.Recipes {
		listed = append(listed, strings.TrimPrefix(recipe.Dir, "recipes/"))
		for _, file := range recipe.Files() {
			assert.Contains(t, read(t, "../../docs/recipes.md"), "(../services/"+file+")")
			if filepath.Ext(file) == ".yml" {
				assert.Regexp(t, `^# Not run\.`, read(t, "../"+file))
			}
		}
	}
	assert.ElementsMatch(t, append(configurations, recipes(t)...), listed)
}
