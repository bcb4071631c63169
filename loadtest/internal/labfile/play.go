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
	if stream == nil {
		checkSlidable(setting)
	} else if i := stream.OneOf("stream", s.Name, streamNames(streams)); i >= 0 && !streams[i].Open() {
		stream.Fail("the stream %q has vus and no rate, so it cannot have a slider", s.Name)
	}
	s.From, s.Duration = readPosition(n.Get("from"), s.Name, stream != nil)
	s.To, _ = readPosition(n.Get("to"), s.Name, stream != nil)
	if s.Duration {
		s.Step = durationStep
	}
	if s.To <= s.From {
		n.Get("to").Fail("to must be above from")
	}
	return s
}

func checkSlidable(setting *yamlfile.Value) {
	value, err := catalog.Parse(setting.Text(), catalog.Defaults()[setting.Text()])
	switch value.(type) {
	case int, time.Duration:
	case nil:
		setting.Fail("%v", err)
	default:
		setting.Fail("%s is not a count or a duration, so it cannot have a slider", setting.Text())
	}
}

func stopsAt(s spec.Slider, value float64) bool {
	return s.From <= value && value <= s.To && math.Mod(value-s.From, s.Step) == 0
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
	if d, ok := value.(time.Duration); ok {
		return float64(d) / float64(time.Millisecond), true
	}
	count, _ := value.(int) // checkSlidable has refused any other type
	return float64(count), false
}

func readChallenge(n *yamlfile.Value, sliders []spec.Slider, p *spec.Profile) spec.Challenge {
	n.Keys("text goodput", "with window")
	c := spec.Challenge{Text: n.Get("text").Text(), Window: p.Windows[0].Name, Goodput: map[string]float64{}, With: map[string]float64{}}
	streams := streamNames(p.Plan.Streams)
	var windows []string
	for _, w := range p.Windows {
		windows = append(windows, w.Name)
	}
	if window := n.Get("window"); window != nil {
		c.Window = window.Choice(windows...)
	}
	n.Get("goodput").MustBe(yamlfile.Mapping)
	for _, item := range n.Get("goodput").Items() {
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
		if !stopsAt(s, value) {
			item.Fail("the slider for %q does not stop at %s: that is outside its from and to, or between two steps", s.Name, item.Text())
		}
		c.With[s.Name] = value
	}
	return c
}
