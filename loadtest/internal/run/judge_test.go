package run

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

func refs(names ...string) (references []spec.Reference) {
	for _, name := range names {
		references = append(references, spec.Reference{Variant: "v", Figure: name})
	}
	return references
}

func measured(r spec.Reference) *float64 {
	return map[string]*float64{"zero": new(0.0), "two": new(2.0), "six": new(6.0)}[r.Figure]
}

func TestAClaimHoldsOnlyOnEvidence(t *testing.T) {
	for name, c := range map[string]struct {
		spec.Claim
		holds  bool
		detail string
	}{
		"on the bound":          {spec.Claim{Measure: refs("six"), Per: refs("two"), AtLeast: new(3.0), AtMost: new(3.0)}, true, "6 ÷ 2"},
		"too low":               {spec.Claim{Measure: refs("two"), AtLeast: new(3.0)}, false, ""},
		"a sum too high":        {spec.Claim{Measure: refs("two", "six"), AtMost: new(7.0)}, false, "(2 + 6)"},
		"missing":               {spec.Claim{Measure: refs("gone"), AtMost: new(7.0)}, false, "v.gone@ has no value"},
		"missing divisor":       {spec.Claim{Measure: refs("two"), Per: refs("gone"), AtLeast: new(1.0)}, false, "v.gone@ has no value"},
		"over zero, with floor": {spec.Claim{Measure: refs("two"), Per: refs("zero"), AtLeast: new(9.0)}, true, "2 ÷ 0"},
		"over zero, with cap":   {spec.Claim{Measure: refs("two"), Per: refs("zero"), AtMost: new(9.0)}, false, "2 ÷ 0"},
		"zero over zero":        {spec.Claim{Measure: refs("zero"), Per: refs("zero"), AtLeast: new(0.0)}, false, "0 ÷ 0"},
	} {
		judged := judgeClaim(c.Claim, measured)
		assert.Equal(t, c.holds, judged.Holds, name)
		assert.Equal(t, c.detail, judged.Detail, name)
	}
}

func TestAClaimAboutAVariantThatDidNotRunIsNotJudged(t *testing.T) {
	judged, unjudged := splitClaims([]spec.Claim{{Text: "absent", Measure: refs("two")}}, &result.Result{Variants: []result.Variant{{Name: "other"}}})
	assert.Empty(t, judged)
	assert.Equal(t, []string{"absent"}, unjudged)
}

func decided(r result.Result) result.Result {
	decide(&r, nil)
	return r
}

func TestTheAuditIsACheckOfEveryVariantThatIsNotMeantToLoseMoney(t *testing.T) {
	lost := []string{"charged twice"}
	for name, c := range map[string]struct {
		result.Variant
		passes bool
	}{
		"clean":           {result.Variant{}, true},
		"meant to lose":   {result.Variant{Violations: lost, Expected: spec.LostMoney}, true},
		"lost":            {result.Variant{Violations: lost}, false},
		"meant to crash":  {result.Variant{Violations: lost, Expected: spec.Crash}, false},
		"without a check": {result.Variant{Unaudited: true}, false},
	} {
		r := decided(result.Result{Variants: []result.Variant{{}, c.Variant}})
		assert.Equal(t, c.passes, r.Checks[0].Holds, name)
		if c.passes {
			assert.Equal(t, result.Confirmed, r.Verdict, name)
			assert.Empty(t, r.Claims, name)
		} else {
			assert.Equal(t, result.Refuted, r.Verdict, name)
			assert.Equal(t, r.Checks[:1], r.Claims, name)
		}
	}
}

func TestAPartialRunCanRefuteButNotConfirm(t *testing.T) {
	for reason, partial := range map[string]result.Result{
		"left out split-tx":        {Skipped: []string{"split-tx"}},
		"1 of its claims unjudged": {Unjudged: []string{"The knee is at 8"}},
	} {
		partial.Claims = []result.Claim{{Holds: true}}
		assert.Equal(t, result.Inconclusive, decided(partial).Verdict)
		assert.Contains(t, decided(partial).Reason, reason)
		partial.Claims = []result.Claim{{}}
		assert.Equal(t, result.Refuted, decided(partial).Verdict)
	}
}
