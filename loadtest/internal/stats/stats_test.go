package stats

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAQuantileIsTheValueOfItsRank(t *testing.T) {
	var values []int
	for n := 100; n > 0; n-- {
		values = append(values, n)
	}
	for q, want := range map[float64]int{0: 1, 0.07: 7, 0.5: 50, 0.99: 99, 0.991: 100, 1: 100} {
		assert.Equal(t, want, Quantile(values, q), q)
	}
	assert.Equal(t, 100, values[0], "the caller's order is kept")
	assert.Zero(t, Median([]float64{}))
}
