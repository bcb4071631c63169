package course

import (
	"testing"

	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/spec"
)

func TestWhatAReaderCouldNotPlayIsRefused(t *testing.T) {
	builtIn, err := labfile.Open("tx-scope")
	require.NoError(t, err)
	rate, goal := []spec.Slider{{Name: "checkout", From: 10, To: 200, Step: 1}}, map[string]float64{"checkout": 201}
	for want, play := range map[string]*spec.Play{
		"the slider for shipping.latency would move nothing": {Sliders: []spec.Slider{{Name: "shipping.latency"}}},
		"steps of 5, so it never reaches 1000":               {Sliders: []spec.Slider{{Name: "payment.latency", From: 1, To: 1000, Step: 5}}},
		`"checkout" sends at most 100`:                       {Challenge: spec.Challenge{Goodput: goal}},
		`"checkout" sends at most 200`:                       {Sliders: rate, Challenge: spec.Challenge{Goodput: goal}},
		`"checkout" sends at most 50`:                        {Sliders: rate, Challenge: spec.Challenge{Goodput: goal, With: map[string]float64{"checkout": 50}}},
	} {
		lab := *builtIn
		lab.Play = play
		_, err = newPlayer(&lab, "./")
		require.ErrorContains(t, err, want)
	}
}
