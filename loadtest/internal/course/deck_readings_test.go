package course

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/render/chart"
)

func TestAFigureStaysUnderItsWindowWhenAnotherIsMissing(t *testing.T) {
	first := chart.Heading{Readings: []chart.Reading{{Window: "before", Figure: "1 ms"}, {Window: "after", Figure: "3 ms"}}}
	second := chart.Heading{Readings: []chart.Reading{{Window: "before", Figure: "4 ms"}, {Window: "slow", Figure: "5 ms"}}}
	table := readings{}.with(first).with(second)

	assert.Equal(t, []string{"before", "slow", "after"}, table.Windows)
	assert.Equal(t, []string{"1 ms", render.Absent, "3 ms"}, table.Row(first))
	assert.Equal(t, []string{"4 ms", "5 ms", render.Absent}, table.Row(second))
}
