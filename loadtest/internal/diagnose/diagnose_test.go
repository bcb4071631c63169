package diagnose_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/diagnose"
	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/observe"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/stack/stacktest"
)

func TestMain(m *testing.M) { os.Exit(stacktest.Main(m)) }

func short(d result.Diagnosis) string {
	if d.Resource == nil {
		return d.Cause
	}
	return *d.Resource + " " + d.Cause
}

// Each observation was taken from a real run, and says nothing of its lab or variant.
func TestEverySaturationLabIsDiagnosedFromItsRecording(t *testing.T) {
	for variant, want := range map[string]string{
		"tx-scope one-tx":        "db call_in_transaction",
		"tx-scope split-tx":      "healthy",
		"bulkhead no-limit":      "payment provider_overloaded",
		"bulkhead shared-limit":  "outbound shared_limit",
		"bulkhead bulkhead":      "payment slow_dependency",
		"fan-out unbounded":      "shipping provider_overloaded",
		"fan-out admission":      "shipping slow_dependency",
		"workers workers":        "workers too_few_workers",
		"workers more":           "payment provider_overloaded",
		"workers hand-off":       "executor too_few_workers",
		"two-pools workers":      "db pool_too_small",
		"two-pools goroutines":   "db pool_too_small",
		"accept-queue queue":     "workers too_few_workers",
		"pool-wait patient":      "db pool_too_small",
		"pool-size pool-2":       "db pool_too_small",
		"pool-size pool-4":       "db pool_too_small",
		"pool-size pool-64":      "db lock_contention",
		"pool-deadlock two":      "db pool_deadlock",
		"lock-io locked":         "sessions call_under_lock",
		"lock-io single-flight":  "healthy",
		"threads carriers":       "carriers blocked_threads",
		"threads go":             "native blocked_threads",
		"threads parked":         "healthy",
		"cpu-bound unbounded":    "cpu cpu_saturated",
		"breaker no-timeout":     "shipping hung_dependency",
		"retry-storm immediate":  "shipping retry_storm",
		"retry-storm shed":       "healthy",
		"mcp-tools no-limit":     "storage provider_overloaded",
		"mcp-tools shared-limit": "storage provider_overloaded",
		"replicas tripled":       "payment provider_overloaded",
		"bursts random":          "payment too_little_headroom",
		"bursts spare":           "healthy",
		"streaming held":         "db held_by_stream",
		"streaming released":     "healthy",
		"rush-hour workers":      "workers too_few_workers",
		"rush-hour open-loop":    "workers too_few_workers",
	} {
		name, variant, _ := strings.Cut(variant, " ")
		lab, err := labfile.Open(name)
		require.NoError(t, err)
		results, err := result.Read(strings.NewReader(lab.Recorded))
		require.NoError(t, err)
		variants := results[0].Variants
		observation := *variants[slices.IndexFunc(variants, func(v result.Variant) bool { return v.Name == variant })].Observation
		got := diagnose.Of(observation)
		t.Log(name, variant, got.Evidence)
		assert.Equal(t, want, short(got), "%s %s", name, variant)
		assert.Equal(t, got.Evidence, strings.ReplaceAll(diagnose.Of(renamed(observation)).Evidence, renamedPrefix, ""))
		assert.Equal(t, got.Cause, diagnose.Of(renamed(observation)).Cause, "%s %s, with its gates renamed", name, variant)
	}
}

func TestWhatDoesNotAnswerIsNamed(t *testing.T) {
	running := stacktest.Start(t, nil)
	look := func() string {
		observation, err := observe.Watch(t.Context(), running.Stack, 0)
		require.NoError(t, err)
		return short(diagnose.Of(observation))
	}
	require.NoError(t, running.Kill("shipping"))
	assert.Equal(t, "shipping service_down", look())
	require.NoError(t, running.Kill("PostgreSQL"))
	assert.Equal(t, "db service_down", look())
}

func TestEveryCauseIsDocumentedAndTaughtByALabThatExists(t *testing.T) {
	page, err := os.ReadFile("../../../docs/diagnosis.md")
	require.NoError(t, err)
	for _, cause := range diagnose.Causes {
		assert.Contains(t, string(page), "| `"+cause.Name+"` | "+cause.Meaning+" |")
		if cause.Lab != "" {
			_, err := labfile.Open(cause.Lab)
			assert.NoError(t, err)
		}
	}
}
