package course

import (
	"testing"

	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/spec"
)

func TestASliderThatWouldMoveNothingIsRefused(t *testing.T) {
	builtIn, err := labfile.Open("tx-scope")
	require.NoError(t, err)
	lab := *builtIn
	lab.Play = &spec.Play{Sliders: []spec.Slider{{Name: "shipping.latency"}}}

	_, err = newPlayer(&lab, "./")
	require.ErrorContains(t, err, "tx-scope: the slider for shipping.latency would move nothing")
}
