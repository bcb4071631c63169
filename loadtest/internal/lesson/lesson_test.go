package lesson

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheLessonStandsWithoutItsRepository(t *testing.T) {
	parts, err := ReadParts("# Top\n\n## Story\n\nA Future<Order>, [the `code`](../a.go), [Go](https://go.dev), <file:///a>.\n\n| a |\n|---|\n| b |\n",
		func(string) string { return "" })
	require.NoError(t, err)

	require.Len(t, parts, 1)
	assert.Equal(t, "Story", parts[0].Heading)
	lesson := parts[0].HTML
	assert.NotContains(t, lesson, "Top")
	assert.Contains(t, lesson, `A Future&lt;Order&gt;, the <code>code</code>, <a href="https://go.dev">Go</a>, file:///a.`)
	assert.Contains(t, lesson, "<td>b</td>")
}
