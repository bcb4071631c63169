package yamlfile

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACodeFenceOrATabIsNamedWithWhatToDo(t *testing.T) {
	for text, want := range map[string]string{
		"```yaml\na: 1\n```\n":         "f:1: this is a code fence",
		"a: 1\n```\n":                  "f:2: this is a code fence",
		"a:\n\tb: 1\n":                 "f:2: this line is indented with a tab",
		"a:\r\n  b: 1\r\n  \tc: 1\r\n": "f:3: this line is indented with a tab",
	} {
		_, err := Parse("f", text, "thing")
		assert.ErrorContains(t, err, want, text)
	}
}

func TestACodeFenceAndATabStayInABlockOfText(t *testing.T) {
	root, err := Parse("f", "a: |\n  ```\n  \tb\n", "thing")
	require.NoError(t, err)
	assert.Equal(t, "```\n\tb\n", root.Get("a").Verbatim())
}
