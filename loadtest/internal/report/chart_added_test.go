package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/render/chart"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

func TestAChartAddsStreamsUpAndLeavesTheResultAsItWas(t *testing.T) {
	run := func() *result.Result {
		v := result.Variant{Windows: []result.Window{{Name: "all", To: 2}}}
		for i, name := range []string{"first", "second", "other"} {
			rate := float64(10 * (i + 1))
			v.Timeline = append(v.Timeline, result.Series{Chart: name + ": requests", Name: "goodput", Unit: "/s", Step: 1, Values: []*float64{&rate, &rate}})
			v.Windows[0].Streams = append(v.Windows[0].Streams, result.Stream{Name: name, Traffic: result.Traffic{Offered: rate, Goodput: rate}})
		}
		v.Timeline[1].Values[1] = nil
		return &result.Result{Variants: []result.Variant{v}}
	}
	r := run()

	c := addedChart(r, "first + second: requests")

	require.NotNil(t, c)
	assert.Equal(t, []chart.Reading{{Window: "all", Figure: "30/s"}}, c.Panels[0].Readings)
	sums := addSeries(r.Variants[0].Timeline, []string{"first", "second"}, c.Name)
	require.Len(t, sums, 1)
	assert.Equal(t, []*float64{new(30.0), nil}, sums[0].Values)
	assert.Equal(t, run(), r)
	assert.Nil(t, addedChart(r, "first + gone: requests"))
	assert.Nil(t, addedChart(r, "first: requests"))
}

// A stream that joins later with the same requests takes a share of the goodput, which then seems to fall.
func TestTheFirstChartOfALabHasTheUsersWhoJoinLater(t *testing.T) {
	labs, err := labfile.BuiltIn()
	require.NoError(t, err)
	for _, lab := range labs {
		sum, ok := strings.CutSuffix(lab.Chart, ": requests")
		if !ok {
			continue
		}
		shown, streams := strings.Split(sum, " + "), lab.Short.Plan.Streams
		first := streams[slices.IndexFunc(streams, func(s spec.Stream) bool { return s.Name == shown[0] })]
		for _, s := range streams {
			if s.Request == first.Request && s.From > first.From && s.Until >= first.Until {
				assert.Contains(t, shown, s.Name, lab.Name)
			}
		}
	}
}

func TestTheChartOfConnectionsDoesNotCountWaitersThatTheServiceCannotSee(t *testing.T) {
	about := subjectOf("order.connections", "")
	assert.Equal(t, "45", about.read(result.Window{Gates: []result.Gate{{Name: "order.connections", PeakInUse: 45, PeakWaiting: 1}}}, false))
	assert.Contains(t, about.caption, "backlog")
}
