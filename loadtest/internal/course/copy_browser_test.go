package course_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/browsertest"
	"headroom/loadtest/internal/course"
	"headroom/loadtest/internal/diagnose"
	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/lesson"
	"headroom/loadtest/internal/report"
	"headroom/services"
	"headroom/services/labkit/harness/jdk"
)

// siteInFiles writes the site, and returns its address.
func siteInFiles(t *testing.T) string {
	dir := t.TempDir()
	require.NoError(t, course.Write(dir))
	return "file://" + dir + "/"
}

// copyListings presses the button of each listing, and returns what can then be pasted, by the file's path.
func copyListings(t *testing.T, b browsertest.Browser) map[string]string {
	copied := map[string]string{}
	b.Await(`document.body.appendChild(Object.assign(document.createElement('textarea'), {id: 'pasted'}))`)
	for i, file := range browsertest.Eval[[]string](b, `$$('.listing:not(.compared) figcaption > code').map((e) => e.textContent)`) {
		button := fmt.Sprintf(`$$('.listing button')[%d]`, i)
		b.Await(button + `.focus() ?? true`)
		b.Do(chromedp.KeyEvent(kb.Enter))
		b.Await(button + `.textContent === 'Copied'`)

		b.Await(`($('#pasted').value = '', $('#pasted').focus(), true)`)
		_, err := chromedp.Call(b.Context(), input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Commands: []string{"paste"}})
		require.NoError(t, err)
		b.Await(`$('#pasted').value`)
		copied[file] = browsertest.Eval[string](b, `$('#pasted').value`)
	}
	return copied
}

func TestALabsReportCopiesAListingAsTheSiteDoes(t *testing.T) {
	lab, err := labfile.Open("tx-scope")
	require.NoError(t, err)
	recorded, err := diagnose.Recorded(lab)
	require.NoError(t, err)
	var page bytes.Buffer
	require.NoError(t, report.HTML(&page, recorded, lab, ""))
	file := filepath.Join(t.TempDir(), "report.html")
	require.NoError(t, os.WriteFile(file, page.Bytes(), 0o600))

	copied := copyListings(t, browsertest.Open(t, "file://"+file))
	require.Contains(t, copied, "services/recipes/shorttx/ShortTx.java")
	for name, text := range copied {
		source, err := os.ReadFile("../../../" + name)
		require.NoError(t, err)
		assert.Equal(t, string(source), text, name)
	}
}

func TestWhatTheButtonsCopyCompiles(t *testing.T) {
	site, dir := siteInFiles(t), t.TempDir()
	write := func(file, text string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, file)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600))
	}
	b := browsertest.Open(t, "about:blank")
	for _, recipe := range services.Recipes {
		b.Do(chromedp.Navigate(site + lesson.RecipePath(recipe.Name())))
		assert.Equal(t, recipe.Title, browsertest.Eval[string](b, `text('h1')`))
		copied := copyListings(t, b)
		onDisk, err := os.ReadDir("../../../services/" + recipe.Dir)
		require.NoError(t, err)
		for _, entry := range onDisk {
			if isTest, _ := filepath.Match("*_test.go", entry.Name()); !isTest && !entry.IsDir() {
				file := "services/" + recipe.Dir + "/" + entry.Name()
				source, err := os.ReadFile("../../../" + file)
				require.NoError(t, err)
				require.Equal(t, string(source), copied[file], file)
				write(file, copied[file])
			}
		}
	}
	for _, file := range []string{"go.mod", "go.sum", "spring/pom.xml"} {
		text, err := services.ReadFile(file)
		require.NoError(t, err)
		write("services/"+file, string(text))
	}

	t.Run("a lab's page with no clipboard API", func(t *testing.T) {
		b := b.For(t)
		b.Do(chromedp.Navigate(site + lesson.LabPath("tx-scope")))
		b.Await(`Object.defineProperty(navigator, 'clipboard', {value: undefined}) && ($('#reveal').open = true)`)
		assert.Contains(t, copyListings(t, b)["services/recipes/shorttx/schema.sql"], "CREATE TABLE")
	})
	t.Run("Go", func(t *testing.T) {
		build := exec.CommandContext(t.Context(), "go", "build", "./...")
		build.Dir, build.Env = filepath.Join(dir, "services"), append(os.Environ(), "GOWORK=off")
		out, err := build.CombinedOutput()
		require.NoError(t, err, string(out))
	})
	t.Run("Java", func(t *testing.T) {
		java, err := jdk.Find()
		require.NoError(t, err, "`make test` installs one")
		// The module compiles ../recipes with its tests.
		maven, err := java.Maven(t.Context(), filepath.Join(dir, "services/spring"), "test-compile", "-Dcheckstyle.skip")
		require.NoError(t, err, "`make test` installs it")
		out, err := maven.CombinedOutput()
		require.NoError(t, err, string(out))
		assert.FileExists(t, filepath.Join(dir, "services/spring/target/test-classes/shorttx/ShortTx.class"))
	})
}
