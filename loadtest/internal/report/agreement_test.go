package report

import (
	flags "flag"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

var resultsFolder = flags.String("results", "", "a folder of saved results of built-in labs, to check in place of the recordings")

const rounding = 1e-6

func resultsToCheck(t *testing.T) (all []*result.Result) {
	if *resultsFolder != "" {
		files, err := filepath.Glob(filepath.Join(*resultsFolder, "*.json"))
		require.NoError(t, err)
		for _, file := range files {
			read, err := result.ReadFile(file)
			require.NoError(t, err)
			all = append(all, read...)
		}
		return all
	}
	labs, err := labfile.BuiltIn()
	require.NoError(t, err)
	for _, lab := range labs {
		read, err := result.Read(strings.NewReader(lab.Recorded))
		require.NoError(t, err, lab.Name)
		all = append(all, read[0])
	}
	return all
}

func TestTheTablesChartsAndClaimsOfEveryLabAgree(t *testing.T) {
	results := resultsToCheck(t)
	require.NotEmpty(t, results)
	for _, r := range results {
		t.Run(r.Lab, func(t *testing.T) {
			// One variant can have none: in a deadlock no request ends.
			counted := slices.ContainsFunc(r.Variants, func(v result.Variant) bool { return len(v.Counts) > 0 })
			require.True(t, counted, "the result was saved without its counts, so record the lab again")
			for _, v := range r.Variants {
				for _, s := range v.Windows[0].Streams {
					for _, outcome := range []string{"goodput", "shed", "pending", "failed"} {
						checkOutcome(t, v, s.Name, outcome)
					}
				}
				checkGatesAndRecovery(t, v)
			}
			checkClaims(t, r)
		})
	}
}

func countOf(c result.Count, outcome string) float64 {
	return float64(map[string]int{"goodput": c.Good, "shed": c.Shed, "pending": c.Pending, "failed": c.Failed}[outcome])
}

func seriesOf(t *testing.T, v result.Variant, chart, name string) result.Series {
	i := slices.IndexFunc(v.Timeline, func(s result.Series) bool { return s.Chart == chart && s.Name == name })
	require.GreaterOrEqual(t, i, 0, "%s has no line %q in %q", v.Name, name, chart)
	return v.Timeline[i]
}

// checkOutcome holds each window and the chart to the same counts, and finds the rest in the table's last section.
func checkOutcome(t *testing.T, v result.Variant, stream, outcome string) {
	what := v.Name + " " + stream + " " + outcome
	counts := slices.DeleteFunc(slices.Clone(v.Counts), func(c result.Count) bool { return c.Stream != stream })
	between := func(from, to float64) (n float64) {
		for _, c := range counts {
			if from <= c.From && c.To <= to {
				n += countOf(c, outcome)
			}
		}
		return n
	}
	for _, w := range v.Windows {
		assert.InDelta(t, between(w.From, w.To), *tableFigures(w)[stream+"."+outcome]*(w.To-w.From), rounding, "%s in %s", what, w.Name)
	}

	line, charted := seriesOf(t, v, stream+": requests", outcome), 0.0
	for i, value := range line.Values {
		charted += *value * line.Step
		end := float64(i+1) * line.Step
		if !slices.ContainsFunc(counts, func(c result.Count) bool { return c.From < end && end < c.To }) {
			assert.InDelta(t, between(0, end), charted, rounding, "%s in the chart up to %g s", what, end)
		}
	}

	outside := 0.0
	for _, c := range counts {
		if !slices.ContainsFunc(v.Windows, func(w result.Window) bool { return c.From < w.To && w.From < c.To }) {
			outside += countOf(c, outcome)
		}
	}
	assert.InDelta(t, outside, shownOutside(t, v, stream, outcome), rounding, "%s outside the windows", what)
}

// shownOutside reads a count back from the table's text.
func shownOutside(t *testing.T, v result.Variant, stream, outcome string) float64 {
	all := sections([]result.Variant{v})
	last := all[len(all)-1]
	i := slices.IndexFunc(last.Groups, func(g group) bool { return g.Name == stream })
	if last.Title != outsideTitle || i < 0 {
		return 0
	}
	var texts []string
	for _, r := range last.Groups[i].Rows {
		texts = append(texts, strings.Split(r.Cells[0].String(), " · ")...)
	}
	texts = append(texts, "0") // pending has no row if there was none
	text := texts[slices.Index([]string{"goodput", "shed", "failed", "pending"}, outcome)]
	n, err := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64)
	require.NoError(t, err)
	return n
}

func checkGatesAndRecovery(t *testing.T, v result.Variant) {
	for _, s := range v.Timeline {
		assert.NotEmpty(t, s.Unit, "%s %s", s.Chart, s.Name)
	}
	for _, w := range v.Windows {
		for _, g := range slices.DeleteFunc(slices.Clone(w.Gates), func(g result.Gate) bool { return g.Unmeasured }) {
			for name, peak := range map[string]int{"in use": g.PeakInUse, "waiting": g.PeakWaiting} {
				line := seriesOf(t, v, g.Name, name)
				for i, mean := range line.Values {
					if mean != nil && w.From <= float64(i)*line.Step && float64(i+1)*line.Step <= w.To {
						assert.LessOrEqual(t, *mean, float64(peak), "%s: %s %s is charted above its peak in %s", v.Name, g.Name, name, w.Name)
					}
				}
			}
		}
		for _, f := range w.Figures {
			assert.NotEmpty(t, f.Unit, f.Name)
			if stream, ok := strings.CutSuffix(f.Name, ".recovery_s"); ok && f.Value != nil {
				line := seriesOf(t, v, stream+": requests", "goodput")
				assert.Positive(t, *line.Values[int((w.From+*f.Value+rounding)/line.Step)], "%s recovers in %s with no good answer", v.Name, w.Name)
			}
		}
	}
}

// tableFigures has a window's figures by the names that claims use.
func tableFigures(w result.Window) map[string]*float64 {
	all := map[string]*float64{}
	for _, s := range w.Streams {
		for name, value := range map[string]*float64{
			"offered": &s.Offered, "goodput": &s.Goodput, "shed": &s.Shed, "pending": &s.Pending, "failed": &s.Failed,
			"predicted_goodput": s.PredictedGoodput, "p50_ms": s.P50MS, "p95_ms": s.P95MS, "p99_ms": s.P99MS, "shed_p99_ms": s.ShedP99MS,
		} {
			all[s.Name+"."+name] = value
		}
	}
	for _, g := range w.Gates {
		all[g.Name+".limit"], all[g.Name+".hold_ms"] = new(float64(g.Limit)), g.HoldMS
		all[g.Name+".peak_in_use"], all[g.Name+".peak_waiting"] = new(float64(g.PeakInUse)), new(float64(g.PeakWaiting))
	}
	for _, f := range w.Figures {
		all[f.Name] = f.Value
	}
	return all
}

// checkClaims works out again each claim whose figures are all in the tables.
func checkClaims(t *testing.T, r *result.Result) {
	lab, err := labfile.Open(r.Lab)
	require.NoError(t, err)
	sum := func(references []spec.Reference) (total float64, shown bool) {
		for _, ref := range references {
			i := slices.IndexFunc(r.Variants, func(v result.Variant) bool { return v.Name == ref.Variant })
			if i < 0 { // the knee
				return 0, false
			}
			windows := r.Variants[i].Windows
			value := tableFigures(windows[slices.IndexFunc(windows, func(w result.Window) bool { return w.Name == ref.Window.Name })])[ref.Figure]
			if value == nil {
				return 0, false
			}
			total += *value
		}
		return total, true
	}
	require.GreaterOrEqual(t, len(r.Claims), len(lab.Short.Claims))
	checked := 0
	for i, c := range lab.Short.Claims {
		assert.NotEmpty(t, r.Claims[i].Unit, c.Text)
		want, shown := sum(c.Measure)
		divisor, divisorShown := sum(c.Per)
		if !shown || !divisorShown || r.Claims[i].Figure == nil {
			continue
		}
		if len(c.Per) > 0 {
			want /= divisor
		}
		assert.InDelta(t, want, *r.Claims[i].Figure, rounding, c.Text)
		checked++
	}
	t.Logf("%d of %d claims were worked out from the tables", checked, len(lab.Short.Claims))
}
