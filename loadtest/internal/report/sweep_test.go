package report

import (
	"fmt"
	"testing"

	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/render/chart"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/result/resulttest"
)

// swept is a made-up run in the shape of the pool-size lab.
func swept() *result.Result {
	r := &result.Result{Lab: "pool-size", Title: "How many connections", Verdict: result.Confirmed, Sweep: &result.Sweep{
		Setting: "order.pool.size", Values: []float64{1, 2, 4, 16, 32, 48, 128}, Knee: new(4.0),
		Rule:  "stop when goodput no longer rises while p99 does",
		Guide: &result.Figure{Label: "cores × 2 and a spindle", Value: new(5.0)},
	}}
	for i, size := range r.Sweep.Values {
		v := resulttest.Variant(fmt.Sprint("size-", size), "tempting", "", "split_tx", int(size), 20, 20)
		v.Goodput, v.P99MS = []float64{210, 400, 690, 700, 640, 580, 410}[i], new(90/size+4*size)
		v.Windows[0].Figures = []result.Figure{
			{Name: "locks", Label: "sessions waiting for a lock", Value: new(size * 0.7)},
			{Name: "mean", Label: "pg_stat_statements mean (ms)", Value: new(size * 0.31)},
			{Name: "read", Label: "block read time (ms)", Value: new(0.02 * size)},
		}
		r.Variants = append(r.Variants, v)
	}
	return r
}

func TestASweepIsARowForEachValueWithinAnyWidth(t *testing.T) {
	assert.Regexp(t, `\n +2 +400/s █{6} +53 ms.*\n +4 ← knee +690/s █{10} `, printed(t, swept(), 80, false))
	for width := 40; width <= 200; width += 8 {
		out := printed(t, swept(), width, false)
		assert.LessOrEqual(t, text.LongestLineLen(out), width)
		assert.Contains(t, out, "39.7")
		assert.Equal(t, out, text.StripEscape(printed(t, swept(), width, true)))
	}
}

func TestBothReportsNameTheKneeTheGuideAndTheRule(t *testing.T) {
	for _, out := range []string{printed(t, swept(), 80, false), rendered(t, swept(), "")} {
		for _, want := range []string{"Knee at order.pool.size = 4", "cores × 2 and a spindle = 5", swept().Sweep.Rule} {
			assert.Contains(t, out, want)
		}
	}
}

func TestTheCurveGivesEachDoublingTheSameWidth(t *testing.T) {
	x := chart.SettingAxis(1, 128)
	assert.InDelta(t, x.Place(2)-x.Place(1), x.Place(128)-x.Place(64), 1e-9)

	c := newCurve(swept())
	require.Len(t, c.Panels, 7)
	assert.Equal(t, c.Panels[0].Points[2].X, c.Marks[0].At)
}

func TestSparseSweepsStillRender(t *testing.T) {
	for _, change := range []func(*result.Result){
		func(r *result.Result) { r.Sweep.Knee, r.Sweep.Guide = nil, nil },
		func(r *result.Result) { r.Sweep.Values[0] = 0 },
		func(r *result.Result) { r.Variants[0] = result.Variant{} },
		func(r *result.Result) { r.Variants = r.Variants[:2] },
		func(r *result.Result) { r.Variants, r.Sweep = r.Variants[:1], &result.Sweep{Values: []float64{8}} },
	} {
		r := swept()
		change(r)
		assert.NotRegexp(t, `NaN|Inf|ZgotmplZ|<nil>`, printed(t, r, 0, false)+rendered(t, r, ""))
	}
}
