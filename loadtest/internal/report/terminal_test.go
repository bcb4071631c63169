package report

import (
	"strings"
	"testing"

	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/result/resulttest"
)

func printed(t *testing.T, r *result.Result, width int, color bool) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, Terminal(&out, r, width, color))
	return out.String()
}

func TestThreeVariantsFitOneScreen(t *testing.T) {
	out := printed(t, resulttest.Sample(), 80, false)

	assert.LessOrEqual(t, strings.Count(out, "\n"), 50)
	assert.Regexp(t, `one-tx +bigger-pool +split-tx\n +broken +tempting +fixed\n`, out)
	assert.Regexp(t, `checkout +goodput of offered +49 of 100/s +100 of 100/s +100 of 100/s`, out)
	assert.Regexp(t, `p99 +8.1 s +2.3 s +2.3 ms`, out)
	assert.Regexp(t, `✓ The fix gives at least 1.8 times the goodput +2.04× +≥ 1.8×`, out)
	assert.NotContains(t, out, "pending")
	assert.True(t, strings.HasSuffix(out, "CONFIRMED: 8 of 8 claims hold\nReport: results/tx-scope.html\n"))
}

func TestEveryVariantIsShownWithinAnyWidth(t *testing.T) {
	for _, r := range []*result.Result{resulttest.Troubled(), resulttest.Labelled(strings.Repeat("a long name ", 12))} {
		r.Report = ""
		for width := 44; width <= 200; width += 6 {
			out := printed(t, r, width, false)
			assert.LessOrEqual(t, text.LongestLineLen(out), width)
			for _, v := range r.Variants[1:] {
				assert.Contains(t, out, v.Name)
			}
		}
	}
}

func TestEverythingThatWentWrongIsSaidInBothReports(t *testing.T) {
	for _, out := range []string{printed(t, resulttest.Troubled(), 80, false), rendered(t, resulttest.Troubled(), "")} {
		for _, want := range []string{
			"✗", "1.7996×", "no request ended", "pending", "4,152", "order.checkout.mode=one_tx",
			"held in 1 of 2 runs", "one-tx: goodput 47.1 to 49.6/s", "A shared limit starves",
			"61% of the CPU", "bigger-pool: order 7 is paid", "6 of 8 claims hold; a money rule was broken",
			"passed: Every service stays up", "predicted 50.2/s, measured 28.9/s", "The model leaves out CPU time",
		} {
			assert.Contains(t, out, want)
		}
	}
}

func TestAnInconclusiveVerdictComesWithItsReason(t *testing.T) {
	r := resulttest.Sample()
	r.Verdict, r.Reason = result.Inconclusive, "a partial run"
	assert.Contains(t, printed(t, r, 80, false), "INCONCLUSIVE: 8 of 8 claims hold; a partial run")

	r.Disturbances, r.Variants[0].Stall = []string{"one-tx: k6 stalled for 20 s"}, "k6 stalled for 20 s"
	assert.Regexp(t, "k6 stalled for 20 s\n\nINCONCLUSIVE: 8 of 8 claims hold; the run stalled", printed(t, r, 80, false))
}

func TestASecondRunIsNamedWithItsReason(t *testing.T) {
	r := resulttest.Sample()
	r.SecondRuns = []result.SecondRun{{Variant: "split-tx", Reason: "other programs used 50% of the machine"}}
	assert.Contains(t, printed(t, r, 100, false), "from a second run\n- split-tx: other programs used 50% of the machine")
}

func TestColourAddsNothingButColour(t *testing.T) {
	colored := printed(t, resulttest.Troubled(), 80, true)

	assert.Contains(t, colored, "\x1b[")
	assert.Equal(t, printed(t, resulttest.Troubled(), 80, false), text.StripEscape(colored))
}

func TestLabTextCannotControlTheTerminal(t *testing.T) {
	out := printed(t, resulttest.Labelled("a\x1b[2J\r\a\u009b\u202e\nCONFIRMED"), 200, false)

	assert.False(t, strings.ContainsAny(out, "\x1b\r\a\u009b\u202e"))
	assert.NotContains(t, out, "\nCONFIRMED")
}

func TestSparseResultsStillRender(t *testing.T) {
	one := resulttest.Sample()
	one.Variants = one.Variants[:1]
	bare := &result.Result{
		Claims:   []result.Claim{{}},
		Variants: []result.Variant{{Windows: []result.Window{{}}, Timeline: []result.Series{{Unit: "ms"}, {Values: []*float64{nil}}}}},
	}
	for _, r := range []*result.Result{{}, one, bare, resulttest.Troubled()} {
		assert.NotRegexp(t, `NaN|Inf|ZgotmplZ|<nil>`, printed(t, r, 0, false)+rendered(t, r, ""))
	}
}

func TestFiguresAreMatchedByNameAcrossVariants(t *testing.T) {
	r := resulttest.Sample()
	r.Variants[1].Windows[0].Gates = r.Variants[1].Windows[0].Gates[1:]

	assert.Regexp(t, `order.db +peak connections +10 of 10 +– +1 of 10`, printed(t, r, 80, false))
}

func TestDurationsUseSensibleUnits(t *testing.T) {
	for ms, want := range map[float64]string{0: "0 ms", 0.314: "0.31 ms", 2.34: "2.3 ms", 204.4: "204 ms", 999.7: "1 s", 8210: "8.2 s", 30120: "30.1 s"} {
		assert.Equal(t, want, render.Duration(&ms).String())
	}
	assert.Equal(t, render.Absent, render.Duration(nil).String())
}
