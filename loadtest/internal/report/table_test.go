package report

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/result/resulttest"
)

func TestNoCellFlattersOrPuzzles(t *testing.T) {
	for _, c := range []struct {
		stream        measuredStream
		goodput, tail string
	}{
		{measuredStream{}, "0/s (none ended)", render.Absent},
		{measuredStream{Stream: result.Stream{Traffic: result.Traffic{Offered: 20, Goodput: 39, P99MS: new(5.0)}}}, "39/s (sent 20)", "5 ms"},
		{measuredStream{Stream: result.Stream{Traffic: result.Traffic{Offered: 100, Goodput: 100.2}}}, "100 of 100/s", render.Absent},
		{measuredStream{Stream: result.Stream{Traffic: result.Traffic{Offered: 20, Failed: 20, P99MS: new(1.0)}}}, "0 of 20/s", "1 ms (0 good)"},
		{measuredStream{result.Stream{Traffic: result.Traffic{Offered: 20, Failed: 20, P99MS: new(1.0)}}, true}, "0/s (crashed)", "– (crashed)"},
	} {
		assert.Equal(t, c.goodput, goodputCell(&c.stream).String())
		assert.Equal(t, c.tail, tailCell(&c.stream).String())
	}
}

func TestACrashSpoilsOnlyTheWindowsThatEndAfterIt(t *testing.T) {
	r := resulttest.Sample()
	v := &r.Variants[0]
	v.Crash, v.CrashedAt, v.Windows[1].Gates[0] = "order ended", new(7.5), result.Gate{Name: "order.db", Unmeasured: true}

	all := sections(r.Variants)
	assert.Equal(t, "49 of 100/s", all[0].Groups[0].Rows[0].Cells[0].String())
	assert.Contains(t, all[1].Groups[0].Rows[0].Cells[0].String(), "crashed")
	assert.Equal(t, render.Absent, all[1].Groups[2].Rows[0].Cells[0].String())
}

func TestWindowsAreShownInOrderOfTime(t *testing.T) {
	r := resulttest.Sample()
	for _, v := range r.Variants {
		slices.Reverse(v.Windows)
	}
	assert.Regexp(t, `(?s)steady, 2 to 7 s.*slowed, 8 to 13 s`, printed(t, r, 80, false))
	assert.Equal(t, "slowed, 8 to 13 s", diagnosedWindow(r))
}

func TestErrorsOutsideEveryWindowAreCounted(t *testing.T) {
	r := resulttest.Sample()
	r.Variants[0].Counts = []result.Count{
		{Stream: "checkout", To: 2, Good: 5, Failed: 20}, {Stream: "checkout", From: 2, To: 7, Failed: 1000}, {Stream: "checkout", From: 7, To: 8, Failed: 4},
	}
	assert.Regexp(t, `outside the windows ─+\ncheckout +good requests +5 .*\n +shed · failed +0 · 24 `, printed(t, r, 100, false))
}

func TestTheRunThatIsShownIsNamed(t *testing.T) {
	r := resulttest.Troubled()
	assert.Equal(t, "The figures are from run 2 of 2, the first that was refuted", repeatsNotice(r).Title)
	r.Repeats[0].Verdict = result.Refuted
	assert.Equal(t, "All 2 runs were refuted. The figures are from run 1", repeatsNotice(r).Title)
}

func TestClaimsAndRowsCarryTheirUnits(t *testing.T) {
	for unit, want := range map[string][2]string{
		"share": {"95%", "90 to 100%"}, "×": {"0.95×", "0.9 to 1×"}, "ms": {"0.95 ms", "0.9 to 1 ms"},
		"/s": {"0.95/s", "0.9 to 1/s"}, "cores": {"0.95 cores", "0.9 to 1 core"},
	} {
		c := result.Claim{Holds: true, Figure: new(0.95), AtLeast: new(0.9), AtMost: new(1.0), Unit: unit}
		assert.Equal(t, want, [2]string{figure(c), bound(c)})
	}
	for want, f := range map[string]result.Figure{
		"pings": {Label: "pings /s", Unit: "/s"}, "p99 of a 503": {Label: "p99 of a 503, ms", Unit: "ms"},
		"active (connections)": {Label: "active", Unit: "connections"}, "calls open": {Label: "calls open", Unit: "calls"},
	} {
		assert.Equal(t, want, figureLabel(&f))
	}
}
