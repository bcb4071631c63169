package run

import (
	"math"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/figures"
	"headroom/loadtest/internal/model"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

// plannedFigures are those that follow from the plan: the model's predictions, and the numeric settings.
func plannedFigures(streams []spec.Stream) map[string]figures.Figure {
	all := map[string]figures.Figure{}
	add := func(name string, value func(spec.Plan, spec.Window) *float64) {
		all[name] = figures.FromPlan(name, value)
	}
	for i, s := range streams {
		add(s.Name+".predicted_goodput", func(plan spec.Plan, w spec.Window) *float64 { return model.Goodput(plan, w)[i] })
	}
	for _, gate := range catalog.GateNames() {
		add(gate+".ceiling", func(plan spec.Plan, w spec.Window) *float64 { return model.Ceiling(plan, gate, w) })
	}
	for _, d := range catalog.Declarations() {
		if d.Max != "" { // only numbers have a range
			add("setting."+d.Name, func(plan spec.Plan, w spec.Window) *float64 { return model.Setting(plan, d.Name, w) })
		}
	}
	return all
}

const (
	maxMiss = 0.15
	// A request at either edge of a window may end on the other side of it.
	edgeRequests = 2
)

// missed reports whether a stream's goodput in a window of so many seconds is too far from its prediction.
func missed(t result.Traffic, seconds float64) bool {
	if t.PredictedGoodput == nil || t.Offered == 0 {
		return false
	}
	miss := math.Abs(t.Goodput - *t.PredictedGoodput)
	return miss > maxMiss**t.PredictedGoodput && math.Round(miss*seconds) > edgeRequests
}

// byChance reports whether random arrivals explain the difference. The count of good requests then
// has a standard deviation of about its square root, and three of those are allowed.
func byChance(t result.Traffic, seconds float64) bool {
	expected := *t.PredictedGoodput * seconds
	return math.Abs(t.Goodput*seconds-expected) <= 3*math.Sqrt(expected)
}
