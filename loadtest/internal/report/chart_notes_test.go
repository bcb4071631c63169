package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/render/chart"
	"headroom/loadtest/internal/result"
)

func recording(t *testing.T, name string) *result.Result {
	lab, err := labfile.Open(name)
	require.NoError(t, err)
	read, err := result.Read(strings.NewReader(lab.Recorded))
	require.NoError(t, err)
	return read[0]
}

func variantAt(t *testing.T, r *result.Result, name string) int {
	i := slices.IndexFunc(r.Variants, func(v result.Variant) bool { return v.Name == name })
	require.GreaterOrEqual(t, i, 0, "%s has no variant %s", r.Lab, name)
	return i
}

func headingOf(t *testing.T, lab, variant, name string) chart.Heading {
	r := recording(t, lab)
	c := addedChart(r, name)
	if c == nil {
		c = new(newChart(r, name, lastSecond(r)))
	}
	return c.Panels[variantAt(t, r, variant)].Heading
}

func TestAPanelSaysWhatItsLinesHide(t *testing.T) {
	for _, c := range []struct{ lab, variant, chart, note string }{
		{"retry-storm", "immediate", "shipping.capacity", "abandoned_limit"},
		{"bulkhead", "no-limit", "payment.capacity", "abandoned_limit"},
		{"two-pools", "workers", "order.db", "order.workers lets only 200 requests in"},
		{"two-pools", "goroutines", "order.db", "each user waits"},
		{"pool-wait", "cancel", "order.db", "run out of time"},
		{"stale-connections", "stale", "after: requests", `whole run: \d+ shed`},
		{"pool-deadlock", "two", "checkout + rush: requests", "No request ended.* The 100 users wait"},
		{"pool-deadlock", "bigger-pool", "checkout: requests", "No request ended after .* The 30 users wait"},
	} {
		assert.Regexp(t, c.note, strings.Join(headingOf(t, c.lab, c.variant, c.chart).Notes, " "), "%v", c)
	}
	assert.Empty(t, headingOf(t, "tx-scope", "one-tx", "order.db").Notes, "this queue does keep growing")
	assert.Empty(t, headingOf(t, "cpu-bound", "gate", "few: requests").Notes, "these users have finished, and are not stuck")
}

func TestARareOutcomeIsCountedWithTheCommonOnes(t *testing.T) {
	var lines timeline
	for name, rate := range map[string]float64{"goodput": 200, "shed": 6, "failed": 1000} {
		lines = append(lines, result.Series{Chart: "s: requests", Name: name, Step: 0.5, Values: []*float64{new(rate)}})
	}
	assert.Equal(t, []string{"Of 603 requests in the whole run: 3 shed (refused), 500 failed."}, rareOutcomes(lines, "s: requests"))
}

func TestStuckUsersAreNotDrawnAsALoadOfZero(t *testing.T) {
	v := result.Variant{Windows: []result.Window{{Streams: []result.Stream{{Name: "s", Users: 30}}}}}
	for _, name := range []string{"offered", "goodput"} {
		v.Timeline = append(v.Timeline, result.Series{Chart: "s: requests", Name: name, Step: 1, Values: slices.Repeat([]*float64{new(0.0)}, 8)})
	}
	panel := charts(&result.Result{Variants: []result.Variant{v}})[0].Panels[0]

	assert.Empty(t, panel.Lines[0].Path)
	assert.NotEmpty(t, panel.Lines[1].Path, "a goodput of zero is a result")
	assert.Len(t, v.Timeline[0].Values, 8, "the result is not changed")
}

func TestNoPanelOfAnyLabIsEmptyWithoutAReason(t *testing.T) {
	for _, r := range resultsToCheck(t) {
		for _, c := range charts(r) {
			for i, panel := range c.Panels {
				drawn := slices.ContainsFunc(r.Variants[i].Timeline, func(s result.Series) bool {
					return s.Chart == c.Name && !s.Reference && len(chart.Positive(s.Values)) > 0
				})
				assert.NotEqual(t, drawn, panel.Empty != "", "%s, %s, %s: %q", r.Lab, panel.Name, c.Name, panel.Empty)
			}
		}
	}
}

func TestAChartGivesTheSameLatencyAsTheTable(t *testing.T) {
	for _, r := range resultsToCheck(t) {
		inTable := map[[3]string]string{}
		for _, s := range sections(r.Variants) {
			window, _, _ := strings.Cut(s.Title, ",")
			for _, g := range s.Groups {
				if i := slices.IndexFunc(g.Rows, func(r row) bool { return r.Label == "p99" }); i >= 0 {
					for column, cell := range g.Rows[i].Cells {
						inTable[[3]string{r.Variants[column].Name, g.Name + ": latency", window}] = cell.String()
					}
				}
			}
		}
		for _, c := range slices.DeleteFunc(charts(r), func(c chart.Chart) bool { return c.Measure != "p99" }) {
			for _, panel := range c.Panels {
				for _, reading := range panel.Readings {
					assert.Equal(t, inTable[[3]string{panel.Name, c.Name, reading.Window}], reading.Figure, "%s, %s, %s", r.Lab, panel.Name, c.Name)
				}
			}
		}
	}
	assert.Contains(t, headingOf(t, "threads", "go", "reads: latency").Readings, chart.Reading{Window: "slower", Figure: render.Absent + " (crashed)"})
}
