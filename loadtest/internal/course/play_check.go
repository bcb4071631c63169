package course

import (
	"fmt"
	"math"
	"slices"

	"headroom/loadtest/internal/spec"
)

// check refuses what a reader could not play. It is not part of reading the lab,
// because a lab runs without its simulation, such as a copy with another load.
func (p *player) check(lab *spec.Lab) error {
	for _, s := range p.Sliders {
		if !slices.ContainsFunc(p.Variants, func(v playedVariant) bool { return v.Scene != nil && v.Scene.Has(s.Name) }) {
			return fmt.Errorf("%s: the slider for %s would move nothing, because no variant that can be simulated uses it", lab.Name, s.Name)
		}
		if math.Mod(s.To-s.From, s.Step) != 0 {
			return fmt.Errorf("%s: the slider for %s moves in steps of %g, so it never reaches %g", lab.Name, s.Name, s.Step, s.To)
		}
	}
	for _, s := range lab.Short.Plan.Streams {
		if goal, most := p.Challenge.Goodput[s.Name], highestRate(s, p.Sliders, p.Challenge); s.Open() && goal > most {
			return fmt.Errorf("%s: nobody can reach a goodput of %g, because %q sends at most %g a second", lab.Name, goal, s.Name, most)
		}
	}
	return nil
}

// highestRate is the most that a reader who keeps to the challenge can make a stream send.
func highestRate(stream spec.Stream, sliders []spec.Slider, c spec.Challenge) float64 {
	if rate, fixed := c.With[stream.Name]; fixed {
		return rate
	}
	if i := slices.IndexFunc(sliders, func(s spec.Slider) bool { return s.Name == stream.Name }); i >= 0 {
		return max(sliders[i].To, stream.Rate)
	}
	return stream.TopRate()
}
