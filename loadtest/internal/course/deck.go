package course

import (
	"slices"

	"headroom/loadtest/internal/lesson"
	"headroom/loadtest/internal/render/chart"
	"headroom/loadtest/internal/report"
)

// mostPanels is how many plots fit side by side with labels that a room can read.
const mostPanels = 3

// A deck is what a lab's slides take from its page. The words are the page's own, already rendered.
type deck struct {
	Story, Tempting, Fix, Cost, Spring lesson.Part
	Chart                              *chart.Chart
	Readings                           readings
	Contrast                           lesson.Contrast
}

func newDeck(p *report.Page) (deck, error) {
	parts := map[string]lesson.Part{}
	for _, part := range slices.Concat(p.Story, p.BeforeCode, p.AfterCode) {
		parts[part.ID()] = part
	}
	contrast, err := lesson.ReadContrast(p.Lab)
	return deck{
		Story: parts["the-story"], Tempting: parts["the-tempting-fix"], Fix: parts["the-fix"],
		Cost: parts["what-it-costs"], Spring: parts["in-spring"],
		Chart: slideChart(p.Lead), Readings: newReadings(p.Lead), Contrast: contrast,
	}, err
}

// slideChart leaves the readings to the slide of the answer, which gives the plots their room.
func slideChart(whole *chart.Chart) *chart.Chart {
	if whole == nil {
		return nil
	}
	c := oneOfEachRole(*whole)
	c.Panels = slices.Clone(c.Panels)
	for i := range c.Panels {
		c.Panels[i].Readings = nil
	}
	return &c
}

// oneOfEachRole keeps the first panel of each role. Of the broken variants that open a lab it keeps
// the last, because an earlier one is the lighter load that still passes.
func oneOfEachRole(whole chart.Chart) chart.Chart {
	if len(whole.Panels) <= mostPanels {
		return whole
	}
	few, rest := whole, whole.Panels
	for len(rest) > 1 && rest[1].Role == "broken" {
		rest = rest[1:]
	}
	few.Panels = nil
	seen := map[string]bool{}
	for _, panel := range rest {
		if !seen[panel.Role] {
			few.Panels = append(few.Panels, panel)
		}
		seen[panel.Role] = true
	}
	return few
}
