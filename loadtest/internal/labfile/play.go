package labfile

import (
	"math"
	"slices"
	"time"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/yamlfile"
)

const (
	maxSliders   = 3
	durationStep = 5 // milliseconds
)

func readPlay(n *yamlfile.Value, p *spec.Profile) *spec.Play {
	if n == nil {
		return nil
	}
	n.Keys("sliders challenge", "")
	play := &spec.Play{}
	for _, item := range n.Get("sliders").ListOf(1, maxSliders) {
		slider := readSlider(item, p.Plan.Streams)
		if slices.ContainsFunc(play.Sliders, func(s spec.Slider) bool { return s.Name == slider.Name }) {
			item.Fail("%q has two sliders", slider.Name)
		}
		play.Sliders = append(play.Sliders, slider)
	}
	if n.Err() == nil {
		play.Challenge = readChallenge(n.Get("challenge"), play.Sliders, p)
	}
	return play
}

func readSlider(n *yamlfile.Value, streams []spec.Stream) spec.Slider {
	n.Keys("label from to", "setting stream")
	setting, stream := n.Get("setting"), n.Get("stream")
	if (setting == nil) == (stream == nil) {
		n.Fail("a slider needs either setting or stream")
	}
	if n.Err() != nil {
		return spec.Slider{}
	}
	s := spec.Slider{Name: setting.Text() + stream.Text(), Label: n.Get("label").Text(), Step: 1}
	isStream := slices.ContainsFunc(streams, func(st spec.Stream) bool { return st.Name == s.Name && st.Open() })
	if stream != nil && !isStream {
		stream.Fail("%q is not a stream with a rate", s.Name)
	}
	s.From, s.Duration = readPosition(n.Get("from"), s.Name, stream != nil)
	s.To, _ = readPosition(n.Get("to"), s.Name, stream != nil)
	if s.Duration {
		s.Step = durationStep
	}
	if s.To <= s.From {
		n.Get("to").Fail("must be above from")
	}
	return s
}

// readPosition reads a value of the slider for a stream or a setting.
func readPosition(n *yamlfile.Value, name string, isStream bool) (position float64, isDuration bool) {
	if isStream {
		return float64(n.Whole(1, maxRate)), false
	}
	value, err := catalog.Parse(name, n.Text())
	if err != nil {
		n.Fail("%v", err)
		return 0, false
	}
	switch v := value.(type) {
	case int:
		return float64(v), false
	case time.Duration:
		return float64(v) / float64(time.Millisecond), true
	}
	n.Fail("%s is not a count or a duration, so it cannot have a slider", name)
	return 0, false
}

func readChallenge(n *yamlfile.Value, sliders []spec.Slider, p *spec.Profile) spec.Challenge {
	n.Keys("text goodput", "with window")
	c := spec.Challenge{Text: n.Get("text").Text(), Window: p.Windows[0].Name, Goodput: map[string]float64{}, With: map[string]float64{}}
	var windows, streams []string
	for _, w := range p.Windows {
		windows = append(windows, w.Name)
	}
	for _, s := range p.Plan.Streams {
		streams = append(streams, s.Name)
	}
	if window := n.Get("window"); window != nil {
		c.Window = window.Choice(windows...)
	}
	for _, item := range n.Get("goodput").MappingOf(len(streams)) {
		item.OneOf("stream", item.Key, streams)
		c.Goodput[item.Key] = item.Number(1, maxRate)
	}
	if len(c.Goodput) == 0 {
		n.Fail("a challenge needs the goodput of at least one stream")
	}
	for _, item := range n.Get("with").MappingOf(maxSliders) {
		i := slices.IndexFunc(sliders, func(s spec.Slider) bool { return s.Name == item.Key })
		if i < 0 {
			item.Fail("%q has no slider", item.Key)
			break
		}
		s := sliders[i]
		value, _ := readPosition(item, s.Name, slices.Contains(streams, s.Name))
		if value < s.From || value > s.To || math.Mod(value-s.From, s.Step) != 0 {
			item.Fail("the slider for %q does not stop at %s", s.Name, item.Text())
		}
		c.With[s.Name] = value
	}
	return c
}
