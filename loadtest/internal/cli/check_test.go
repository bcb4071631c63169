package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/workshop"
)

func TestOnlyAPassShowsTheReferenceSolution(t *testing.T) {
	workspace, err := workshop.Open("bulkhead", t.TempDir(), false)
	require.NoError(t, err)
	for _, verdict := range []string{workshop.Pass, workshop.Fail, workshop.Inconclusive} {
		var shown strings.Builder
		printGrade(&shown, workspace, workshop.Grade{Verdict: verdict})
		assert.Equal(t, verdict == workshop.Pass, strings.Contains(shown.String(), "func (c *Checkout) Place("), verdict)
	}
}
