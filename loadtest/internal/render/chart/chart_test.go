package chart

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"headroom/loadtest/internal/result"
)

func TestAPanelFlagsOnlyItsOwnFaultsByTheLegendsNumbers(t *testing.T) {
	faults := []result.Fault{{At: 1}, {At: 2, Variants: []string{"a"}}, {At: 3, Variants: []string{"b"}}}
	for variant, want := range map[string][]string{"": {"1", "2", "3"}, "a": {"1", "2"}, "b": {"1", "3"}} {
		var numbers []string
		for _, f := range faultFlags(faults, variant, timeAxis(10)) {
			numbers = append(numbers, f.Text)
		}
		assert.Equal(t, want, numbers, variant)
	}
}

func TestASmallCountStaysVisibleBesideALargeOne(t *testing.T) {
	y := valueAxis("", [][]float64{{10}, {2000}})

	assert.Zero(t, y.Place(0))
	assert.Greater(t, y.Place(10), 0.25)
	assert.LessOrEqual(t, y.Place(2000), 1.0)
	assert.False(t, valueAxis("", [][]float64{{1}, {40}, {35}}).Log)
	assert.False(t, valueAxis("/s", [][]float64{{10}, {2000}}).Log)
	assert.True(t, valueAxis("ms", [][]float64{{200, 210}}).Log)
}

func TestAMissingSampleIsAGapAndALoneOneIsMarked(t *testing.T) {
	series := result.Series{Step: 1, Values: []*float64{new(1.0), new(1.0), nil, new(2.0)}}
	l := trace(series, Style{Index: 2}, linearAxis(4, 4), linearAxis(2, 2))

	assert.Equal(t, "M12.50 50.00L37.50 50.00M87.50 0.00", l.Path)
	assert.Equal(t, []Point{{"87.50%", "0.00%"}}, l.Markers)
}
