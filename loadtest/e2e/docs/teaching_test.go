package docs

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheAgendaRunsEveryLabAndAddsUpAtEachLength(t *testing.T) {
	page := pages(t)[filepath.Join(root, "docs/teaching.md")]
	for _, lab := range builtIn(t) {
		assert.Regexp(t, "`lab run( [a-z-]+)* "+lab.Name+"[ `]", page)
	}
	total := 0
	for _, length := range []string{"Talk", "Short", "Half", "Full"} { // each includes those before it
		for _, row := range regexp.MustCompile(`(?m)^\| (\d+) \| `+length+` \|`).FindAllStringSubmatch(page, -1) {
			minutes, err := strconv.Atoi(row[1])
			require.NoError(t, err)
			total += minutes
		}
		assert.Regexp(t, fmt.Sprintf(`(?m)^\| %s[a-z ]* \| %d \|$`, length, total), page)
	}
}
