package report

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
)

func TestBarsOfOneFigureShareAScale(t *testing.T) {
	variant := func(twice, pending *float64) result.Variant {
		return result.Variant{Windows: []result.Window{{Figures: []result.Figure{{Name: "twice", Value: twice}, {Name: "pending", Value: pending}}}}}
	}

	b := newBars([]result.Variant{variant(new(40.0), new(0.0)), variant(new(10.0), nil), {}})

	require.NotNil(t, b)
	var drawn []string
	for _, v := range b.Variants {
		for _, bar := range v.Bars {
			drawn = append(drawn, bar.Value.String()+" "+bar.Width)
		}
	}
	none := render.Absent + " 0.0%"
	assert.Equal(t, []string{"40 100.0%", "0 0.0%", "10 25.0%", none, none, none}, drawn)
	assert.Nil(t, newBars([]result.Variant{{}}))
}
