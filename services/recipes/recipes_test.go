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
	javaImports = regexp.MustCompile(`^import (java|org\.springframework|org\.flywaydb|org\.apache\.hc|io\.micrometer|` +
		`io\.github\.resilience4j|com\.github\.benmanes\.caffeine)\.`)
)

// recipes returns the folder of each recipe that stands alone.
func recipes(t *testing.T) (names []string) {
	entries, err := os.ReadDir(".")
	require.NoError(t, err)
	for _, entry := range entries {
		if entry.IsDir() && !slices.Contains([]string{"config", "several"}, entry.Name()) {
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

// readAll joins the files that match a pattern.
func readAll(t *testing.T, pattern string) (text string) {
	files, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, files, pattern)
	for _, file := range files {
		text += read(t, file)
	}
	return text
}

func TestEveryRecipeStandsAloneAndSaysWhenNotToUseIt(t *testing.T) {
	for _, name := range recipes(t) {
		t.Run(name, func(t *testing.T) {
			goFile, java := name+"/"+name+".go", readAll(t, name+"/*.java")
			assert.Contains(t, read(t, goFile), "Do not use it")
			assert.Contains(t, java, "Do not use it")
			parsed, err := parser.ParseFile(token.NewFileSet(), goFile, nil, parser.ImportsOnly)
			require.NoError(t, err)
			for _, imported := range parsed.Imports {
				assert.Regexp(t, goImports, imported.Path.Value)
				assert.NotContains(t, imported.Path.Value, "headroom")
			}
			for line := range strings.Lines(java) {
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
		}
	}
	assert.ElementsMatch(t, append(configurations, recipes(t)...), listed)
}

func TestTheSpringTestsLoadEveryJavaAndPropertiesFile(t *testing.T) {
	tests := readAll(t, "../spring/src/test/java/*/*Test.java")
	for _, recipe := range services.Recipes {
		for _, file := range recipe.Files() {
			switch filepath.Ext(file) {
			case ".yml":
				assert.True(t, strings.Contains(tests, `"`+strings.TrimPrefix(recipe.Dir, "recipes/")+`"`), "no test loads %s", file)
			case ".java":
				class := recipe.Name() + "." + strings.TrimSuffix(filepath.Base(file), ".java")
				assert.True(t, strings.Contains(tests, class), "no test uses %s", class)
			}
		}
	}
}
