package lesson

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/browsertest"
	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/spec"
	"headroom/services"
)

func TestEveryRecipeRendersAloneWithItsImports(t *testing.T) {
	for _, name := range services.RecipeNames() {
		r, err := ReadRecipe(name)
		require.NoError(t, err)
		assert.Equal(t, "Go", r.Go.Language, name)
		assert.Regexp(t, `^This code \w+ `, r.About[0], name)
		require.NotEmpty(t, r.Beside, "%s has no Java and no Spring properties", name)
		for _, l := range append(r.Beside, r.Go) {
			source, err := os.ReadFile("../../../" + l.Path)
			require.NoError(t, err)
			assert.Equal(t, string(source), l.Whole)
			cut, found := strings.CutSuffix(l.Whole, l.Shown)
			assert.True(t, found, l.Path)
			assert.Regexp(t, `\A(//.*\n)*\z`, cut, "only the package's comment is cut from %s", l.Path)
		}
		fragment, err := RecipeHTML(name)
		require.NoError(t, err)
		assert.Contains(t, string(fragment), r.Go.Path)
	}
	_, err := RecipeHTML("bulkhed")
	assert.ErrorContains(t, err, "the recipes are shorttx, bulkhead")
}

func TestARecipeShowsEveryFileThatItNamesOrImports(t *testing.T) {
	named := regexp.MustCompile(`\w+\.java\b|schema\.sql|services/recipes/\w+`)
	for _, name := range services.RecipeNames() {
		r, err := ReadRecipe(name)
		require.NoError(t, err)
		fragment, err := RecipeHTML(name)
		require.NoError(t, err)
		for _, l := range append(r.Beside, r.Go) {
			for _, file := range named.FindAllString(l.Whole, -1) {
				assert.Regexp(t, `</b> <code>[^<]*`+regexp.QuoteMeta(file), string(fragment), "%s needs %s", l.Path, file)
			}
		}
	}
}

func TestABrokenFileKeepsItsWarning(t *testing.T) {
	l, err := readListing("order/internal/broken/checkout_one_tx.go")
	require.NoError(t, err)
	assert.Contains(t, l.Text, "tx-scope")
	assert.NotContains(t, l.Text, "import (")
}

func TestChangedSettingsIncludeDefaultsAndKeepUsersText(t *testing.T) {
	lab := &spec.Lab{Short: &spec.Profile{}, Variants: []spec.Variant{
		{Role: "broken", Title: "<script>", Settings: map[string]string{"order.pool.size": "2", "order.pool.acquire_timeout": "1000ms"}},
		{Role: "fixed", Title: "after", Settings: map[string]string{"order.pool.acquire_timeout": "1s"}, Replicas: 3},
	}}
	assert.Equal(t, []variantChanges{{"<script>", "after", []settingChange{{"order.pool.size", "2", "32"}, {"replicas", "1", "3"}}}}, changes(lab))
	fragment, err := Code(lab)
	require.NoError(t, err)
	assert.Contains(t, string(fragment), "&lt;script&gt;")

	fragment, err = Code(&spec.Lab{})
	require.NoError(t, err)
	assert.Empty(t, fragment)
}

func TestOnlyTheProseOfACommentIsJoined(t *testing.T) {
	assert.Equal(t, []codeLine{{Text: "# One two."}, {Text: "#"}, {Text: "#   code"}, {Text: "a: 1 # three"}, {Text: "# four"}},
		listing{Shown: "# One\n# two.\n#\n#   code\na: 1 # three\n# four\n"}.Lines())
}

func TestEveryLabsCodeFitsAWideScreenAndAPhone(t *testing.T) {
	labs, err := labfile.BuiltIn()
	require.NoError(t, err)
	all := `<!doctype html><meta charset="utf-8"><style>body { font-family: sans-serif }` + render.CodeCSS + `</style>`
	for _, lab := range labs {
		assert.NotEmpty(t, lab.Code, lab.Name)
		fragment, err := Code(lab)
		require.NoError(t, err)
		all += fmt.Sprintf(`<section id=%q>%s</section>`, lab.Name, fragment)
	}
	file := filepath.Join(t.TempDir(), "code.html")
	require.NoError(t, os.WriteFile(file, []byte(all), 0o600))
	b := browsertest.Open(t, "file://"+file)

	const pairs = `$$('.side-by-side').map((pair) => [...pair.children].map((side) => side.getBoundingClientRect()))`
	const fits = `$$('html, pre').every((e) => e.scrollWidth <= e.clientWidth)`
	assert.Equal(t, len(labs), browsertest.Eval[int](b, `$$('section:has(.side-by-side)').length`))
	assert.True(t, b.Is(pairs+`.every(([go, java]) => go.top === java.top && go.right < java.left)`), "side by side")
	assert.True(t, b.Is(fits))
	b.Do(chromedp.EmulateViewport(390, 800))
	assert.True(t, b.Is(pairs+`.every(([go, java]) => go.bottom <= java.top)`), "stacked")
	assert.True(t, b.Is(fits))
}
