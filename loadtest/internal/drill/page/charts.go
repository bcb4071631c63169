package page

import (
	"slices"
	"strings"

	"headroom/loadtest/internal/render/chart"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

// The charts of a drill, beside those that each request has in a lab too.
const (
	inFlightChart    = "in flight"
	callsChart       = "calls"
	connectionsChart = "connections"
)

// styles differ from a lab's, because a drill gives an answer no deadline.
var styles = []chart.Style{
	{Name: "offered", Meaning: "sent by the drill", Class: "reference", Reference: true},
	{Name: "goodput", Meaning: "succeeded, even if late", Class: "goodput"},
	{Name: "failed", Meaning: "an error or a refusal", Class: "failed", Index: 4},
	{Name: "limit", Meaning: "the most calls that the service allowed", Class: "reference", Reference: true},
	{Name: "calls in flight", Meaning: "sent, and not yet answered", Class: "typical", Index: 1},
	{Name: "idle in transaction", Meaning: "database sessions that wait with a transaction open", Class: "waiting", Index: 2},
	{Name: "connections", Meaning: "open at the relay, in use or not", Class: "reference", Reference: true},
	{Name: "requests waiting", Meaning: "sent, and not yet answered", Class: "waiting", Index: 2},
	{Name: "calls", Meaning: "sent by the service", Class: "typical", Index: 1},
}

// timelineCharts draws each chart of a dependency's timeline, with its phases shaded.
func timelineCharts(drill *result.Drill, d result.DrillDependency) (all []chart.Chart) {
	seconds := 1.0
	for _, s := range d.Timeline {
		seconds = max(seconds, float64(len(s.Values))*s.Step)
	}
	for _, phase := range d.Phases {
		seconds = max(seconds, phase.To)
	}
	for _, s := range d.Timeline {
		if !slices.ContainsFunc(all, func(c chart.Chart) bool { return c.Name == s.Chart }) {
			all = append(all, chart.New(describeChart(s.Chart, drill, d), seconds, nil, chart.Data{Windows: d.Phases, Series: d.Timeline}))
		}
	}
	return all
}

func describeChart(name string, drill *result.Drill, d result.DrillDependency) chart.About {
	about := chart.About{Name: name, Band: "phase", BandMeaning: "how " + d.Name + " behaved", Styles: styles}
	switch request, kind, _ := strings.Cut(name, ": "); {
	case name == inFlightChart:
		about.Title, about.Unit = "Calls in flight to "+d.Name, "calls"
		about.Caption = "The line stops rising when calls end, or when something runs out: a limit on the calls, the database pool, or the workers."
	case name == connectionsChart:
		about.Title, about.Unit = "Connections to the database, and the requests that need one", "count"
		about.Caption = "A sound pool keeps the connections under its size however many requests wait, apart from a few that it gives up during a hang."
	case name == callsChart:
		about.Title, about.Unit = "Calls that reached "+d.Name+", and the requests that caused them", "per second"
		about.Caption = "The requests come at a steady rate. If the calls rise when they fail, the service is retrying."
	case kind == "requests":
		about.Title, about.Unit = "What happened to the “"+request+"” requests", "requests per second"
		about.Caption = "They are " + routes(drill, []string{request}) + ". " + callsOrNot(request, d) + " A peak after a phase is the late answers to the requests that waited."
	default:
		about.Title, about.Unit = "How long the “"+request+"” requests took", "response time"
		about.Caption = "The lines show the response time of the requests that were sent at each moment."
	}
	return about
}

func callsOrNot(stream string, d result.DrillDependency) string {
	if slices.Contains(d.UsedBy, stream) {
		return "They call " + d.Name + ", so they may fail when it does."
	}
	return "They were not seen to call " + d.Name + ", so they should succeed in every phase."
}

// findingChart draws the lines that a finding brings.
func findingChart(f result.Finding) chart.Chart {
	c := f.Chart
	about := chart.About{Name: f.Cause, Title: c.Title, Caption: c.Caption, Unit: c.Unit, Cropped: true, Band: "phase", BandMeaning: "how " + f.Dependency + " behaved"}
	data, seconds := chart.Data{Windows: c.Phases}, 1.0
	for i, l := range c.Lines {
		reference := l.Look == "reference"
		about.Styles = append(about.Styles, chart.Style{Name: l.Name, Meaning: l.Meaning, Class: l.Look, Reference: reference, Index: i})
		// The unit of a rate keeps the axis linear, so that twice as many looks like twice as many.
		data.Series = append(data.Series, result.Series{Chart: f.Cause, Name: l.Name, Unit: spec.PerSecond, Reference: reference, Step: c.Step, Values: l.Values})
		seconds = max(seconds, float64(len(l.Values))*c.Step)
	}
	for _, phase := range c.Phases {
		seconds = max(seconds, phase.To)
	}
	return chart.New(about, seconds, nil, data)
}
