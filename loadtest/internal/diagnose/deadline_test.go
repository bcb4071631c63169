package diagnose_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/diagnose"
	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/result"
)

func TestADependencyIsNotBlamedForCallsThatOurOwnDeadlineCutsOff(t *testing.T) {
	lab, err := labfile.Open("streaming")
	require.NoError(t, err)
	recorded, err := diagnose.Recorded(lab)
	require.NoError(t, err)
	seen := *recorded.Variants[slices.IndexFunc(recorded.Variants, func(v result.Variant) bool { return v.Name == "short-deadline" })].Observation
	shipping := &seen.Gates[slices.IndexFunc(seen.Gates, func(g result.ObservedGate) bool { return g.Name() == "order.shipping" })]

	got := diagnose.Of(seen)
	assert.Nil(t, got.Resource)
	assert.Regexp(t, `own deadline cuts off \d+% of its calls to shipping`, got.Evidence)

	shipping.PastDeadline = 0
	assert.Equal(t, diagnose.FailingDependency.Name, diagnose.Of(seen).Cause, "the calls reach their own timeout")
}
