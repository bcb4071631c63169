package report

import (
	"slices"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/render/chart"
	"headroom/loadtest/internal/result"
)

func charts(r *result.Result) []chart.Chart {
	var names []string
	for _, v := range r.Variants {
		for _, s := range v.Timeline {
			if !slices.Contains(names, s.Chart) {
				names = append(names, s.Chart)
			}
		}
	}
	var all []chart.Chart
	for _, name := range names {
		all = append(all, newChart(r, name, lastSecond(r)))
	}
	return all
}

// newChart has a panel for each variant.
func newChart(r *result.Result, name string, seconds float64) chart.Chart {
	var unit string
	for _, v := range r.Variants {
		if i := slices.IndexFunc(v.Timeline, func(s result.Series) bool { return s.Chart == name }); i >= 0 {
			unit = v.Timeline[i].Unit
		}
	}
	shown := subjectOf(name, unit)
	var panels []chart.Data
	for _, v := range r.Variants {
		heading := chart.Heading{Name: v.Name, Role: v.Role, Title: v.Title, Alarms: panelAlarms(v), Readings: shown.readings(v, r.Variants)}
		panel := chart.Data{Heading: heading, Windows: inTimeOrder(v.Windows), Series: v.Timeline}
		explain(&panel, name, shown, v, r.Variants)
		panels = append(panels, panel)
	}
	return chart.New(chart.About{
		Name: name, Title: shown.title, Caption: shown.caption, Unit: shown.unit, Measure: shown.measure,
		Band: "window", BandMeaning: "the time that the figures cover",
	}, seconds, r.Faults, panels...)
}

// panelAlarms are what the lines cannot show: a variant that loses money may draw a good chart.
func panelAlarms(v result.Variant) (alarms []string) {
	switch {
	case v.Crash != "" && v.CrashedAt != nil:
		alarms = append(alarms, "A service crashed at "+render.Rounded(*v.CrashedAt)+" s.")
	case v.Crash != "":
		alarms = append(alarms, "A service crashed.")
	}
	if len(v.Violations) > 0 {
		alarms = append(alarms, "The audit of orders and charges failed.")
	}
	return alarms
}

func lastSecond(r *result.Result) float64 {
	last := 1.0
	for _, v := range r.Variants {
		for _, w := range v.Windows {
			last = max(last, w.To)
		}
		for _, s := range v.Timeline {
			last = max(last, float64(len(s.Values))*s.Step)
		}
	}
	return last
}
