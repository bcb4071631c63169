package mystery

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/diagnose"
	"headroom/loadtest/internal/result"
)

// observed returns what observe.WatchSteady saw of a real stack during the incident of a seed,
// without its answers and goroutine stacks.
func observed(t *testing.T, seed uint64) (o result.Observation) {
	saved, err := os.ReadFile(fmt.Sprintf("testdata/seed-%d.json", seed))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(saved, &o))
	return o
}

func TestAMeasurementRulesOutEveryWrongAnswerAndNeverTheRightOne(t *testing.T) {
	for seed := range uint64(Kinds()) {
		i, o := Draw(seed), observed(t, seed)
		assert.Empty(t, againstCause[i.Cause.Name](evidence{o}), "seed %d: the true cause", seed)

		wrong := map[string]Guess{}
		for _, resource := range Resources() {
			wrong[resource] = Guess{resource, i.Cause.Name}
		}
		for _, cause := range append([]diagnose.Cause{diagnose.Healthy}, diagnose.Faults...) {
			wrong[cause.Name] = Guess{i.Resource, cause.Name}
		}
		for name, guess := range wrong {
			reasons := i.RuleOut(guess, o)
			if name == i.Resource || name == i.Cause.Name {
				assert.Empty(t, reasons)
			} else if assert.Len(t, reasons, 1, "seed %d: %s", seed, name) {
				assert.Contains(t, reasons[0], "Why not "+name+"? ", "seed %d", seed)
			}
		}
	}
}

func TestTheTemptingAnswerIsToldWhatItMissed(t *testing.T) {
	assert.Contains(t, Draw(1).RuleOut(Guess{"db", "pool_too_small"}, observed(t, 1))[0], "idle inside a transaction")
	for _, reason := range Draw(4).RuleOut(Guess{"workers", "too_few_workers"}, observed(t, 4)) {
		assert.Regexp(t, `workers was full, but .* at db`, reason)
	}
}

func TestAStackWithNothingFullRulesNothingOut(t *testing.T) {
	reasons := Draw(1).RuleOut(Guess{"workers", "too_few_workers"}, result.Observation{})
	require.Len(t, reasons, 2)
	for _, reason := range reasons {
		assert.Contains(t, reason, "cannot rule out")
	}
}
