package cli

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/diagnose"
	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/model"
	"headroom/loadtest/internal/result"
)

func plan(t *testing.T, line string) (output string, code int) {
	var out bytes.Buffer
	code = Main(t.Context(), append([]string{"plan"}, strings.Fields(line)...), &out, &out)
	return out.String(), code
}

func planJSON(t *testing.T, line string) (p model.Advice) {
	output, code := plan(t, line+" --json")
	require.Zero(t, code, output)
	require.NoError(t, json.Unmarshal([]byte(output), &p))
	return p
}

func TestAPlanIsWithinATenthOfWhatTheLabsMeasured(t *testing.T) {
	for _, c := range []struct{ lab, variant, line string }{
		{"tx-scope", "one-tx", "--rate 100 --deadline 30s --resource db:hold=200ms,slots=10"},
		{"tx-scope", "split-tx", "--rate 100 --deadline 30s --resource payment:hold=200ms,slots=200 --resource db:hold=2ms,calls=2,slots=10"},
		{"bulkhead", "bulkhead", "--rate 160 --resource payment:hold=500ms,slots=40,wait=75ms"},
		{"fan-out", "admission", "--rate 250 --resource summary:hold=400ms,slots=40,wait=75ms"},
		{"workers", "workers", "--rate 160 --deadline 60s --resource workers:hold=2s,slots=200"},
		{"pool-wait", "short-wait", "--rate 200 --resource db:hold=100ms,slots=10,wait=250ms"},
		{"threads", "gate", "--rate 200 --deadline 4s --resource native:hold=1s,slots=64,wait=75ms"},
	} {
		lab, err := labfile.Open(c.lab)
		require.NoError(t, err)
		recording, err := diagnose.Recorded(lab)
		require.NoError(t, err)
		measured := recording.Variants[slices.IndexFunc(recording.Variants, func(v result.Variant) bool { return v.Name == c.variant })].Goodput
		for _, arrivals := range []string{"", " --even"} {
			planned := planJSON(t, c.line+arrivals).Goodput
			t.Logf("%s %s%s: planned %.1f, measured %.1f", c.lab, c.variant, arrivals, planned, measured)
			assert.InEpsilon(t, measured, planned, 0.1, c)
		}
	}
}

func TestThePlanInTheBurstsLessonIsTheLabsPrediction(t *testing.T) {
	const line = "--rate 45 --resource payment:hold=202ms,p99=202ms,slots=10,wait=50ms"
	lab, err := labfile.Open("bursts")
	require.NoError(t, err)
	require.Contains(t, lab.Lesson, "lab plan "+line+"\n")
	output, _ := plan(t, line)
	assert.Contains(t, lab.Lesson, strings.Split(output, "\n")[3], "the row that the lesson quotes")

	recording, err := diagnose.Recorded(lab)
	require.NoError(t, err)
	for variant, command := range map[string]string{
		"random": line, "even": line + " --even",
		"long-wait": strings.Replace(line, "50ms", "1s", 1), "spare": strings.Replace(line, "slots=10", "slots=17", 1),
	} {
		planned := planJSON(t, command)
		measured := recording.Variants[slices.IndexFunc(recording.Variants, func(v result.Variant) bool { return v.Name == variant })].Windows[0].Streams[0]
		assert.InDelta(t, measured.Shed/measured.Offered, planned.Resources[0].Rejected, 0.03, variant)
		assert.InEpsilon(t, *measured.PredictedGoodput, planned.Goodput, 0.005, variant)
	}
}

func TestATailRaisesTheMeanHoldAndAShortQueueRejectsMore(t *testing.T) {
	const line = "--rate 45 --resource payment:hold=200ms,p99=800ms,slots=13,wait=1s"
	patient, short := planJSON(t, line).Resources[0], planJSON(t, line+",queue=2").Resources[0]
	assert.InDelta(t, 45*0.239, patient.Busy, 0.01)
	assert.Less(t, patient.Rejected, 0.001)
	assert.Greater(t, short.Rejected, 0.03)
	assert.Greater(t, short.Needed, patient.Needed)
}

func TestThePoolIsFittedIntoMaxConnections(t *testing.T) {
	const line = "--rate 3000 --even --replicas 3 --resource db:hold=40ms"
	assert.InDelta(t, 3*30/0.04, planJSON(t, line).Goodput, 0.01, "the pools that fit are what carry the load")
	assert.Equal(t, &model.PoolBudget{MaxConnections: 100, Reserved: 10, Most: 30, Size: 30}, planJSON(t, line).Pool)
	assert.Equal(t, &model.PoolBudget{MaxConnections: 310, Reserved: 10, Most: 100, Size: 40, Fits: true}, planJSON(t, line+" --max-connections 310").Pool)
}

func TestThePoolMayHaveAnyName(t *testing.T) {
	p := planJSON(t, "--rate 3000 --even --replicas 3 --resource pg:hold=40ms --pool pg --max-connections 70")
	assert.Equal(t, &model.PoolBudget{MaxConnections: 70, Reserved: 10, Most: 20, Size: 20}, p.Pool)
	assert.InDelta(t, 3*20/0.04, p.Goodput, 0.01)
}

func TestASharedLimitIsNotMultipliedByTheReplicas(t *testing.T) {
	const line = "--rate 400 --replicas 6 --resource payment:hold=250ms,"
	for figures, want := range map[string]struct {
		ceiling                 float64
		needed, slots, warnings int
	}{
		"shared=100":          {400, 100, 100, 0},
		"shared=100,slots=40": {400, 100, 100, 1},
		"shared=100,slots=10": {240, 100, 60, 0},
		"shared=500":          {2000, 126, 500, 0},
		"shared=4":            {16, 4, 4, 0},
		"slots=100":           {2400, 21, 100, 0},
	} {
		p := planJSON(t, line+figures)
		assert.InDelta(t, want.ceiling, p.Ceiling, 1e-9, figures)
		assert.LessOrEqual(t, p.Goodput, want.ceiling+1e-6, figures)
		assert.Equal(t, []int{want.needed, want.slots, want.warnings}, []int{p.Resources[0].Needed, p.Resources[0].Slots, len(p.Warnings)}, figures)
	}
	for figures, want := range map[string]string{
		"shared=100": "100 permits in all: 16 for each replica, and one more for 4 of them.\npayment: that limit is too low",
		"shared=4":   "less than one each",
		"slots=100":  "100 slots of its own, 600 in all. If the replicas share one limit",
	} {
		output, _ := plan(t, line+figures)
		assert.Contains(t, output, want)
	}
}

func TestAFigureThatHasNoEffectGetsAWarning(t *testing.T) {
	for line, want := range map[string]string{
		"--rate 1 --resource a:hold=500ms,wait=5s":             "a wait of 1.5s",
		"--rate 1 --resource a:hold=1s,p99=3s":                 "miss the deadline",
		"--rate 1 --resource a:hold=1s --even --tolerance 0.1": "--tolerance has no effect",
	} {
		assert.Contains(t, strings.Join(planJSON(t, line).Warnings, " "), want)
	}
}

func TestAPlanLeavesRoomForChanceAndWarnsOfALongPath(t *testing.T) {
	db := planJSON(t, "--rate 1000 --resource db:hold=10ms").Resources[0]
	assert.Greater(t, float64(db.Needed), 1.3*db.Busy)
	assert.Less(t, db.WaitMS, 1.0)
	assert.Len(t, planJSON(t, "--rate 1 --resource a:hold=1500ms --resource b:hold=1500ms").Warnings, 1)
}

func TestAMistakeInAPlanIsNamed(t *testing.T) {
	for line, want := range map[string]string{
		"--rate 1":                                           "at least one --resource",
		"--resource db:hold=1ms":                             "--rate must be",
		"--rate NaN --resource db:hold=1ms":                  "--rate must be",
		"--rate 1 --resource db":                             "a colon",
		"--rate 1 --resource db:hold=20":                     "with a unit",
		"--rate 1 --resource db:slots=3":                     "hold is missing",
		"--rate 1 --resource db:hold=1ms,calls=1,5":          "a point for decimals",
		"--rate 1 --resource db:hold=3s":                     "no request could meet",
		"--rate 1e7 --resource db:hold=1s":                   "the limit of a plan",
		"--rate 1 --resource db:hold=1ms --replicas 0":       "--replicas",
		"--rate 1 --resource a:hold=1s --resource a:hold=1s": "given twice",

		"--rate 1 --resource a:hold=1s,p99=1ms":                  "p99 must be",
		"--rate 1 --resource a:hold=1s,queue=0":                  "queue",
		"--rate 5000 --resource a:hold=1s,queue=9":               "the limit with p99 or queue",
		"--rate 1 --resource a:hold=1s,queue=9 --tolerance 1e-6": "--tolerance must be at least",

		"--rate 1 --resource pg:hold=1s --max-connections 50":          "--pool NAME",
		"--rate 1 --resource pg:hold=1s --reserved 5":                  "--pool NAME",
		"--rate 1 --resource db:hold=1s --pool pg":                     `no resource is called "pg"`,
		"--rate 1 --resource db:hold=1s,shared=9 --max-connections 50": "give only one",
		"--rate 1 --resource a:hold=1s,slots=9,shared":                 "shared=100",
		"--rate 1e6 --replicas 100 --resource a:hold=1s,shared=9":      "slots in all",
	} {
		output, code := plan(t, line)
		assert.Equal(t, exitUsage, code, line)
		assert.Contains(t, output, want, line)
	}
}
