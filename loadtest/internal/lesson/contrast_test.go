package lesson

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/spec"
)

func TestEveryLabShowsItsFlawBesideItsFixInAFewLines(t *testing.T) {
	contents, err := ReadContents()
	require.NoError(t, err)
	for _, lab := range contents.Labs {
		c, err := ReadContrast(lab)
		require.NoError(t, err, lab.Name)
		if len(lab.Diffs) > 0 {
			require.Len(t, c.Excerpts, 2, "%s has a pair of files, but chose no lines", lab.Name)
			assert.True(t, slices.ContainsFunc(c.Excerpts[0].Lines, func(l codeLine) bool { return l.Class == "removed" }), "%s shows no flaw", lab.Name)
		} else {
			assert.Len(t, c.Excerpts, 1, "%s has no code_lines", lab.Name)
			assert.NotEmpty(t, c.Settings, lab.Name)
		}
		for _, e := range c.Excerpts {
			assert.LessOrEqual(t, len(e.Lines), 12, lab.Name)
		}
	}
}

func TestWhateverAVariantCanChangeHasAMeaning(t *testing.T) {
	lab, v := &spec.Lab{Short: &spec.Profile{}}, spec.Variant{Faults: []spec.Fault{{Session: &spec.Session{Name: "migration"}}}}
	names := settingsOf(lab, v)
	require.Contains(t, names, "migration.lock_timeout")
	for name := range names {
		assert.NotEmpty(t, meaning(name), name)
	}
}

func TestSettingsThatMeanTheSameAreExplainedOnce(t *testing.T) {
	inventory, pool, loyalty := settingChange{Name: "order.inventory.permits"}, settingChange{Name: "order.pool.size"}, settingChange{Name: "order.loyalty.permits"}
	groups := explain([]settingChange{inventory, pool, loyalty})
	require.Len(t, groups, 2)
	assert.Equal(t, []settingChange{inventory, loyalty}, groups[0].Changes)
	assert.Contains(t, groups[1].Meaning, "database connections")
}

func TestALineThatTheFileLacksIsNamed(t *testing.T) {
	_, err := excerpt("fixed", "order/internal/checkout/checkout_split_tx.go", []string{"Charge(", "Reserve("})
	require.ErrorContains(t, err, `no line with "Reserve("`)
}
