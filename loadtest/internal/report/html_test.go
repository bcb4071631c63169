package report

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/result/resulttest"
	"headroom/loadtest/internal/spec"
)

func rendered(t *testing.T, r *result.Result, lesson string) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, HTML(&out, r, &spec.Lab{Lesson: lesson}, "course/"))
	return out.String()
}

func TestThePageLoadsNothingAndRunsOnlyTheShellsScript(t *testing.T) {
	page := rendered(t, resulttest.Sample(), "![a chart](https://example.com/chart.png)")

	before, after, found := strings.Cut(page, `<script type="module">`+string(render.Shell{}.Script())+`</script>`)
	require.True(t, found)
	assert.NotRegexp(t, `<script|<link rel="[^i]|<img|src=|url\(|@import|https?:`, before+after)
	assert.Contains(t, page, "a chart")
}

func TestLabTextStaysTextOnThePage(t *testing.T) {
	const markup = `"><blink>x</blink>`
	page := rendered(t, resulttest.Labelled(markup), markup+"\n\n<div><blink>block</blink></div>")

	assert.NotContains(t, page, "<blink")
	assert.Contains(t, page, "&lt;blink&gt;block")
}

func TestAChartHasAPanelForEveryVariantOnOneScale(t *testing.T) {
	all := charts(resulttest.Troubled())

	require.Len(t, all, 3)
	for _, c := range all {
		assert.Len(t, c.Panels, 8)
		assert.Equal(t, all[0].XTicks, c.XTicks)
	}
	broken, fixed := all[2].Panels[0], all[2].Panels[2]
	assert.Equal(t, broken.Lines[0], fixed.Lines[0], "the same limit is drawn at the same height")
}

func TestEightVariantsMakeTwoTables(t *testing.T) {
	all := tables(resulttest.Troubled().Variants)

	require.Len(t, all, 2)
	assert.Len(t, all[1].Variants, 4)
}
