package outbound

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"headroom/services/platform/gate"
)

func TestAPartialConfigTakesTheDefaults(t *testing.T) {
	withDependency(t, Config{Breaker: BreakerConfig{Enabled: true}, Retry: RetryConfig{Max: -1}}, func(t *testing.T, d *dependency) {
		assert.Equal(t, Answered, d.get(t.Context(), "/slow"))
		for range defaults.Breaker.MinCalls - 1 {
			assert.Equal(t, Failed, d.get(t.Context(), "/500"))
		}
		assert.Equal(t, gate.BreakerOpen, d.get(t.Context(), "/200"))
		assert.EqualValues(t, defaults.Breaker.MinCalls, d.calls.Load())
	})
}

func TestWhatHasNoDefaultIsNamed(t *testing.T) {
	_, err := New("payment", Config{}, newGates(t))
	assert.ErrorContains(t, err, "payment's URL: must be an http or https URL")
	_, err = New("payment", Config{URL: "http://127.0.0.1"}, nil)
	assert.ErrorContains(t, err, "gate.Registry")
}
