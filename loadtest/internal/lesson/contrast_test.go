package lesson

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryLabShowsItsFlawBesideItsFixInAFewLines(t *testing.T) {
	contents, err := ReadContents()
	require.NoError(t, err)
	for _, lab := range contents.Labs {
		pair, err := Contrast(lab)
		require.NoError(t, err, lab.Name)
		require.Len(t, pair, 2, lab.Name)
		assert.Equal(t, len(lab.Diffs) > 0, pair[0].Shortened, "%s has a pair of files, but chose no lines", lab.Name)
		assert.True(t, slices.ContainsFunc(pair[0].Lines, func(l codeLine) bool { return l.Class == "removed" }), "%s shows no flaw", lab.Name)
		assert.LessOrEqual(t, max(len(pair[0].Lines), len(pair[1].Lines)), 12, lab.Name)
	}
}

func TestALineThatTheFileLacksIsNamed(t *testing.T) {
	_, err := excerpt("fixed", "order/internal/checkout/checkout_split_tx.go", []string{"Charge(", "Reserve("})
	require.ErrorContains(t, err, `no line with "Reserve("`)
}
