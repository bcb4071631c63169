package run

import (
	"cmp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

// The files of testdata/saved are runs of tx-scope on two cores, cut down to what its claims read.
//
//   - busy-laptop: other programs used half of the machine during split-tx, whose hold time rose to 10 ms.
//     Only each variant's mean was saved, so its readings are steady.
//   - bursts: six busy processes ran for 6 s in every 12, and every claim held.
//   - pool-of-64: a quiet machine, and --set order.pool.size=64, which makes three claims false.

func saved(t *testing.T, name string) (*Job, *result.Result) {
	results, err := result.ReadFile("testdata/saved/" + name + ".json")
	require.NoError(t, err)
	lab, err := labfile.Open(results[0].Lab)
	require.NoError(t, err)
	job, err := NewJob(lab, Choices{})
	require.NoError(t, err)
	return job, results[0]
}

// savedFigures looks figures up in a result's windows.
func savedFigures(res *result.Result) lookup {
	all := map[string]*float64{}
	for _, v := range res.Variants {
		for _, w := range v.Windows {
			add := func(figure string, value *float64) { all[v.Name+"."+figure+"@"+w.Name] = value }
			for _, s := range w.Streams {
				add(s.Name+".offered", &s.Offered)
				add(s.Name+".goodput", &s.Goodput)
				add(s.Name+".p99_ms", s.P99MS)
			}
			for _, g := range w.Gates {
				add(g.Name+".hold_ms", g.HoldMS)
			}
		}
	}
	return func(r spec.Reference) *float64 { return all[r.Variant+"."+r.Figure+"@"+r.Window.Name] }
}

// crowd has other programs use half of the machine for a stretch of the load, and none of it otherwise.
func crowd(v *result.Variant, from, to float64) {
	v.Conditions.CPU = []result.CPUReading{{At: -1}, {At: from}, {At: to, Outside: (to - from) / 2}, {At: 15, Outside: (to - from) / 2}}
}

func stall(v *result.Variant, at float64) {
	v.Conditions.Stalls, v.Stall = []result.Stall{{Program: "k6", At: at, Seconds: 0.3}}, "k6 stalled"
}

func TestSavedRunsGetTheirKnownVerdicts(t *testing.T) {
	// The claim that fails reads the window from 2 s to 7 s, of one-tx and split-tx.
	mend := func(split *result.Variant) { split.Windows[0].Gates[0].HoldMS = new(1.3) }
	for name, c := range map[string]struct {
		file   string
		change func(one, bigger, split *result.Variant)
		want   result.Verdict
		// again lists the variants to run once more, and says is in the disturbances.
		again, says string
	}{
		"a busy laptop": {
			want: result.Inconclusive, again: "split-tx", says: `split-tx: other programs used 50% of the machine, in or before the window "steady"`,
		},
		"bursts that change no claim": {file: "bursts", want: result.Confirmed},
		"a pool that is large enough": {file: "pool-of-64", want: result.Refuted},
		"the same figures on a quiet machine": {
			change: func(_, _, split *result.Variant) { crowd(split, 0, 0) }, want: result.Refuted,
		},
		"the same load, and every claim holds": {
			change: func(_, _, split *result.Variant) { mend(split) }, want: result.Confirmed,
		},
		"load only after the window": {
			change: func(_, _, split *result.Variant) { crowd(split, 7, 12) }, want: result.Refuted,
		},
		"load only before the window": {
			change: func(_, _, split *result.Variant) { crowd(split, 0, 2) }, want: result.Inconclusive, again: "split-tx", says: "50%",
		},
		"load only on a variant that the claim does not read": {
			change: func(_, bigger, split *result.Variant) { crowd(split, 0, 0); crowd(bigger, 0, 12) }, want: result.Refuted,
		},
		"load on both of its variants": {
			change: func(one, _, _ *result.Variant) { crowd(one, 0, 12) }, want: result.Inconclusive, again: "one-tx split-tx", says: "one-tx: other",
		},
		"another claim fails undisturbed": {
			change: func(_, bigger, _ *result.Variant) { bigger.Windows[0].Streams[0].Goodput = 50 }, want: result.Refuted, says: "split-tx: other",
		},
		"money is lost under the load": {
			change: func(_, _, split *result.Variant) { split.Violations = []string{"charged twice"} }, want: result.Refuted, says: "split-tx: other",
		},
		"a service dies under the load": {
			change: func(_, _, split *result.Variant) { split.Crash, split.Unaudited = "order died", true }, want: result.Refuted, says: "split-tx: other",
		},
		"an audit times out under the load": {
			change: func(_, _, split *result.Variant) {
				mend(split)
				split.Unfinished, split.Unaudited = "did not finish", true
			},
			want: result.Inconclusive, again: "split-tx", says: "did not finish",
		},
		"a stall under claims that hold": {
			change: func(_, bigger, split *result.Variant) { mend(split); stall(bigger, 9) },
			want:   result.Inconclusive, again: "bigger-pool", says: `k6 stalled for 0.30 s, in or before the window "slower"`,
		},
		"a stall in a window that no claim reads": {
			change: func(one, _, split *result.Variant) { mend(split); stall(one, 9) }, want: result.Confirmed, says: "one-tx: k6 stalled",
		},
		"a generator that is late in one window": {
			change: func(_, _, split *result.Variant) { mend(split); split.Windows[1].GeneratorLagMS = 101 },
			want:   result.Inconclusive, again: "split-tx", says: "101 ms late",
		},
	} {
		t.Run(name, func(t *testing.T) {
			job, res := saved(t, cmp.Or(c.file, "busy-laptop"))
			if c.change != nil {
				c.change(&res.Variants[0], &res.Variants[1], &res.Variants[2])
			}
			var again []string
			for _, second := range job.judge(res, savedFigures(res), nil) {
				again = append(again, second.Variant)
			}
			assert.Equal(t, c.want, res.Verdict)
			assert.Equal(t, c.again, strings.Join(again, " "))
			assert.Equal(t, c.says == "", len(res.Disturbances) == 0, res.Disturbances)
			assert.Contains(t, strings.Join(res.Disturbances, "\n"), c.says)
		})
	}
}

func TestAFigureIsDoubtedOverThePartOfTheRunThatItComesFrom(t *testing.T) {
	job, res := saved(t, "busy-laptop")
	job.Lab.Inspect = []string{"goroutines"}
	steady, slower := job.Profile.Windows[0], job.Profile.Windows[1]
	crowd(&res.Variants[2], 8, 12)
	for ref, doubted := range map[spec.Reference]bool{
		{Variant: "split-tx", Figure: "checkout.goodput", Window: slower}:        true,
		{Variant: "split-tx", Figure: "checkout.goodput", Window: steady}:        false,
		{Variant: "split-tx", Figure: "audit.pending", Window: steady}:           true,
		{Variant: "split-tx", Figure: "inspect.same_line", Window: slower}:       false,
		{Variant: "split-tx", Figure: "setting.order.pool.size", Window: slower}: false,
		{Variant: spec.Knee, Figure: "checkout.goodput", Window: slower}:         true,
	} {
		job.Profile.Claims = []spec.Claim{{Measure: []spec.Reference{ref}}}
		assert.Equal(t, doubted, len(job.doubts(job.Profile.Claims[0], false, res.Variants)) > 0, "%+v", ref)
	}
}
