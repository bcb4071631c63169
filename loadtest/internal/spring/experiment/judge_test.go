package experiment

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/result"
)

// drilled takes what the drill said of each cause: found, held, untested or undecided.
func drilled(said map[string]string) Drilled {
	d := new(result.Drill)
	for cause, ruling := range said {
		switch ruling {
		case "found":
			d.Findings = append(d.Findings, result.Finding{Cause: cause})
		case "held":
			d.Held = append(d.Held, result.DrillNote{Cause: cause})
		default:
			d.CannotTell = append(d.CannotTell, result.DrillNote{Cause: cause, Inconclusive: ruling == "undecided"})
		}
	}
	return Drilled{Drill: d}
}

func TestAClaimAboutTheDrillIsConfirmedOnlyOnItsEvidence(t *testing.T) {
	type said = map[string]string
	for _, c := range []struct {
		variant int
		said    said
		want    result.Verdict
	}{
		{0, said{workersExhausted: "found", noLimit: "found"}, result.Confirmed},
		{0, said{workersExhausted: "held", noLimit: "found"}, result.Refuted},
		{0, said{workersExhausted: "untested", noLimit: "found"}, result.Inconclusive},
		{1, said{workersExhausted: "untested", noLimit: "found"}, result.Confirmed},
		{1, said{workersExhausted: "found", noLimit: "found"}, result.Refuted},
		{1, said{workersExhausted: "undecided", noLimit: "found"}, result.Inconclusive},
		{1, said{noLimit: "held"}, result.Refuted},
		{1, said{noLimit: "untested"}, result.Inconclusive},
		{2, said{workersExhausted: "held", noLimit: "held"}, result.Confirmed},
		{2, said{workersExhausted: "held", noLimit: "held", "no_timeout": "found"}, result.Refuted},
		{2, said{workersExhausted: "held", noLimit: "held", "no_timeout": "undecided"}, result.Inconclusive},
		{2, said{workersExhausted: "untested", noLimit: "held"}, result.Inconclusive},
		{2, said{}, result.Inconclusive},
	} {
		v := threadVariants[c.variant]
		verdict, reason := v.judge(drilled(c.said))
		assert.Equal(t, c.want, verdict, "%s: %v", v.name, c.said)
		assert.Equal(t, verdict == result.Confirmed, reason == "", "%s: %v", v.name, c.said)
	}
}

func TestAClaimAboutPinningIsConfirmedOnlyOnItsEvidence(t *testing.T) {
	for _, c := range []struct {
		variant int
		figures Quoted
		want    result.Verdict
	}{
		{0, Quoted{Goodput: 19, Calls: 96, CallsAtOnce: 2, Pins: 98}, result.Confirmed},
		{0, Quoted{Goodput: 19, Calls: 96, CallsAtOnce: 2}, result.Refuted},
		{0, Quoted{Goodput: 98, Calls: 490, CallsAtOnce: 11}, result.Refuted},
		{0, Quoted{Calls: 2, CallsAtOnce: 2, Pins: 2}, result.Inconclusive},
		{0, Quoted{}, result.Inconclusive},
		{1, Quoted{Goodput: 98, Calls: 490, CallsAtOnce: 11}, result.Confirmed},
		{1, Quoted{Goodput: 98, Calls: 490, CallsAtOnce: 11, Pins: 1}, result.Refuted},
		{1, Quoted{Goodput: 10, Calls: 50, CallsAtOnce: 1}, result.Refuted},
		{1, Quoted{Goodput: 60, Calls: 300, CallsAtOnce: 30}, result.Inconclusive},
		{2, Quoted{Goodput: 95, Calls: 490, CallsAtOnce: 11, Failed: 1}, result.Inconclusive},
		{2, Quoted{}, result.Inconclusive},
	} {
		v := pinVariants[c.variant]
		verdict, reason := v.judge(c.figures)
		assert.Equal(t, c.want, verdict, "%s: %+v", v.name, c.figures)
		assert.Equal(t, verdict == result.Confirmed, reason == "", "%s: %+v", v.name, c.figures)
	}
}

func TestAnExperimentIsConfirmedOnlyIfEveryClaimIs(t *testing.T) {
	confirmed, refuted, inconclusive := Claim{Verdict: result.Confirmed}, Claim{Verdict: result.Refuted}, Claim{Verdict: result.Inconclusive}
	assert.Equal(t, result.Confirmed, overall([]Claim{confirmed, confirmed}))
	assert.Equal(t, result.Inconclusive, overall([]Claim{confirmed, inconclusive}))
	assert.Equal(t, result.Refuted, overall([]Claim{inconclusive, refuted, confirmed}))
}

func TestTheFiguresOfADrillComeFromItsLastHang(t *testing.T) {
	const s = time.Second
	figures := whileHung(&record.Record{
		Requests: []record.Request{{Name: "buy"}, {Health: true}},
		Exchanges: []record.Exchange{
			{Request: 1, Sent: 1 * s, Ended: 9 * s},
			{Request: 1, Sent: 11 * s, Ended: 13 * s},
			{Sent: 11 * s, Ended: 14 * s, Status: 202},
			{Sent: 12 * s, Ended: 12 * s, Status: 503},
		},
		Trials: []*record.Trial{{
			Phases: []record.Phase{{Kind: record.Hung, Span: record.Span{To: 5 * s}}, {Kind: record.Hung, Span: record.Span{From: 10 * s, To: 20 * s}}},
			Calls:  []record.Call{{Ended: s}, {Ended: s}, {Ended: s}, {Arrived: 11 * s, Ended: 14 * s}, {Arrived: 12 * s, Ended: 15 * s}, {Arrived: 14 * s, Ended: 17 * s}},
		}},
	})
	assert.Equal(t, Drilled{CallsAtOnce: 2, HealthP95: new(2000.0), Shed: 0.5}, figures)
}
