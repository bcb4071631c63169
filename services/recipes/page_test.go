package recipes_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// pasteRow is a row of the page's table: the file to take, and where to put it.
var pasteRow = regexp.MustCompile("(?m)^\\| \\[[^]]+\\]\\(\\.\\./services/recipes/([^)]+)\\) \\| `([^`]+)` \\|$")

func TestUsingSeveralWorksInAnotherModuleWhenPastedAsThePageSays(t *testing.T) {
	_, section, _ := strings.Cut(read(t, "../../docs/recipes.md"), "\n## Using several\n")
	section, _, _ = strings.Cut(section, "\n## ")
	const ours, theirs = "headroom/services/recipes/", "example.com/shop/internal/"
	require.Contains(t, section, "change `"+ours+"` to `"+theirs+"`")

	files := fstest.MapFS{
		"go.mod": {Data: []byte(strings.Replace(read(t, "../go.mod"), "module headroom/services", "module example.com/shop", 1))},
		"go.sum": {Data: []byte(read(t, "../go.sum"))},
	}
	for _, row := range pasteRow.FindAllStringSubmatch(section, -1) {
		files[row[2]] = &fstest.MapFile{Data: []byte(strings.ReplaceAll(read(t, row[1]), ours, theirs))}
	}
	require.Contains(t, files, "internal/several/several.go")
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, files))
	cmd := exec.CommandContext(t.Context(), "go", "build", "./...")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOWORK=off", "GOPROXY=off")
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)

	_, shown, _ := strings.Cut(section, "```go\n")
	shown, _, _ = strings.Cut(shown, "```")
	require.NotEmpty(t, shown)
	assert.Contains(t, read(t, "several/several.go"), shown)
}
