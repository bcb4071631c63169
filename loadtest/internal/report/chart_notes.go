package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/render/chart"
	"headroom/loadtest/internal/result"
)

// A timeline is the lines of one variant.
type timeline []result.Series

// line returns a series with no values if there is none of that name.
func (t timeline) line(chartName, name string) result.Series {
	if i := slices.IndexFunc(t, func(s result.Series) bool { return s.Chart == chartName && s.Name == name }); i >= 0 {
		return t[i]
	}
	return result.Series{}
}

// count is the number of requests that had one of the outcomes, from a step to the end of the run.
func (t timeline) count(chartName string, from int, outcomes ...string) (requests float64) {
	for _, outcome := range outcomes {
		s := t.line(chartName, outcome)
		for _, rate := range chart.Positive(s.Values[min(from, len(s.Values)):]) {
			requests += rate * s.Step
		}
	}
	return math.Round(requests)
}

var allOutcomes = []string{"goodput", "shed", "pending", "failed"}

// explain puts into words what the lines of a panel hide, or would be misread as.
func explain(panel *chart.Data, name string, shown subject, v result.Variant, all []result.Variant) {
	lines, requests := timeline(v.Timeline), shown.stream+": requests"
	switch {
	case shown.stream == "":
		if blank(lines, name) {
			panel.Empty = "0 at every reading"
		}
		panel.Notes = levelQueue(v, name)
	case lines.line(requests, "goodput").Values == nil:
		// Nothing says what became of the requests.
	case name == requests:
		if lines.count(requests, 0, allOutcomes...) == 0 {
			panel.Empty = "no request ended"
		}
		panel.Notes = rareOutcomes(lines, requests)
		markStuckUsers(panel, shown.stream, v, all)
	case lines.count(requests, 0, allOutcomes...) == 0:
		panel.Empty = "no request ended"
	case lines.count(requests, 0, "goodput", "pending", "failed") == 0:
		panel.Empty = "all were shed"
	}
}

// blank reports whether a chart was measured, and has nothing above zero but its limit.
func blank(lines timeline, name string) bool {
	own := slices.DeleteFunc(slices.Clone(lines), func(s result.Series) bool { return s.Chart != name || s.Reference })
	return len(own) > 0 && !slices.ContainsFunc(own, func(s result.Series) bool { return len(chart.Positive(s.Values)) > 0 })
}

// rareOutcomes counts the bad outcomes if one is too rare to be read from a line of rates. It then counts
// them all, or the rare one would seem to be the only one.
func rareOutcomes(lines timeline, requests string) []string {
	const few, smallShare = 50, 0.05
	all := lines.count(requests, 0, allOutcomes...)
	var counts []string
	var rare bool
	for _, bad := range [][2]string{{"shed", "shed (refused)"}, {"pending", "left pending"}, {"failed", "failed"}} {
		if n := lines.count(requests, 0, bad[0]); n > 0 {
			rare = rare || n <= max(few, smallShare*all)
			counts = append(counts, render.Number(n)+" "+bad[1])
		}
	}
	if !rare {
		return nil
	}
	return []string{fmt.Sprintf("Of %s requests in the whole run: %s.", render.Number(all), strings.Join(counts, ", "))}
}

// markStuckUsers ends the offered line of a closed loop where its requests stop ending. It is counted
// from those that end, so its zero would say that there was no load.
func markStuckUsers(panel *chart.Data, stream string, v result.Variant, all []result.Variant) {
	const longEnough = 4 // steps; in fewer, every user may just be pausing
	requests, lines := stream+": requests", timeline(v.Timeline)
	offered := lines.line(requests, "offered")
	from := len(offered.Values)
	for from > 0 && lines.count(requests, from-1, allOutcomes...) == 0 {
		from--
	}
	// If no variant has requests at the end, the stream was over.
	goesOn := func(other result.Variant) bool {
		return timeline(other.Timeline).count(requests, len(offered.Values)-longEnough, allOutcomes...) > 0
	}
	users := usersOf(v, stream)
	if users == 0 || v.Crash != "" || len(offered.Values)-from < longEnough || from > 0 && !slices.ContainsFunc(all, goesOn) {
		return
	}
	panel.Series = slices.Clone(panel.Series)
	for i, s := range panel.Series {
		if s.Chart == requests && s.Name == offered.Name {
			panel.Series[i].Values = s.Values[:from]
		}
	}
	when := "No request ended"
	if from > 0 {
		when += " after " + render.Number(float64(from)*offered.Step) + " s"
	}
	panel.Notes = append(panel.Notes, fmt.Sprintf("%s. The %s users wait for their answers, so they send no more.", when, render.Number(float64(users))))
}

func usersOf(v result.Variant, stream string) int {
	for _, w := range v.Windows {
		for _, s := range w.Streams {
			if s.Name == stream {
				return s.Users
			}
		}
	}
	return 0
}
