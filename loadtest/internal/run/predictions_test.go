package run

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"headroom/loadtest/internal/result"
)

func TestAPredictionMissesByOver15PercentAndMoreThanTwoRequests(t *testing.T) {
	misses := func(predicted, measured float64) bool {
		return missed(result.Traffic{Offered: 100, Goodput: measured, PredictedGoodput: &predicted}, 4)
	}
	assert.True(t, misses(50.2, 28.9))
	assert.True(t, misses(100, 84))
	assert.True(t, misses(50, 58))
	assert.True(t, misses(0, 5))
	assert.False(t, misses(100, 86))
	assert.False(t, misses(0.12, 0.25))
	assert.False(t, missed(result.Traffic{Offered: 100}, 4), "no prediction")
}

func TestRandomArrivalsExplainAMissOfAFewRequests(t *testing.T) {
	assert.True(t, byChance(result.Traffic{Goodput: 1.92, PredictedGoodput: new(1.64)}, 12))
	assert.False(t, byChance(result.Traffic{Goodput: 40, PredictedGoodput: new(50.0)}, 12))
	assert.False(t, byChance(result.Traffic{Goodput: 1, PredictedGoodput: new(0.0)}, 12))
}
