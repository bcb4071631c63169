package report

import (
	"fmt"
	"maps"
	"slices"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
)

// A claim is a result.Claim in words.
type claim struct {
	Holds                             bool
	Mark, Text, Figure, Bound, Detail string
	// Spread is the range of the figure over repeated runs.
	Spread string
}

func claims(r *result.Result) []claim {
	var all []claim
	for _, c := range r.Claims {
		mark := "✗"
		if c.Holds {
			mark = "✓"
		}
		all = append(all, claim{c.Holds, mark, c.Text, figure(c), bound(c), c.Detail, claimSpread(c, r.Repeats)})
	}
	return all
}

// figure adds digits until a near miss no longer reads as the bound that it missed.
func figure(c result.Claim) string {
	if c.Figure == nil {
		return render.Absent
	}
	digits := 3
	looksLike := func(limit *float64) bool {
		return limit != nil && *limit != *c.Figure && render.Significant(*limit, digits) == render.Significant(*c.Figure, digits)
	}
	for !c.Holds && digits < 9 && (looksLike(c.AtLeast) || looksLike(c.AtMost)) {
		digits++
	}
	return withDigits(*c.Figure, claimUnit(c), digits).String()
}

func bound(c result.Claim) string {
	exact := func(v *float64) render.Cell { return withDigits(*v, claimUnit(c), 6) }
	switch {
	case c.AtLeast != nil && c.AtMost != nil && *c.AtLeast == *c.AtMost:
		return "= " + exact(c.AtMost).String()
	case c.AtLeast != nil && c.AtMost != nil:
		return exact(c.AtLeast).Number + " to " + exact(c.AtMost).String()
	case c.AtLeast != nil:
		return "≥ " + exact(c.AtLeast).String()
	case c.AtMost != nil:
		return "≤ " + exact(c.AtMost).String()
	default:
		return ""
	}
}

// A notice is a list of things to know before trusting the verdict.

func notices(r *result.Result) []render.Notice {
	var violations []string
	for _, v := range r.Variants {
		if !brokeMoneyRule(v) {
			continue
		}
		for _, violation := range v.Violations {
			violations = append(violations, v.Name+": "+violation)
		}
	}
	return slices.DeleteFunc(append(intended(r), []render.Notice{
		repeatsNotice(r),
		{Title: "Checks that every lab must pass", Items: passedChecks(r), Alarm: false},
		{Title: "Claims that were not judged, because only part of the lab was run", Items: r.Unjudged, Alarm: false},
		{Title: "Predictions that missed by over 15%", Items: misses(r), Alarm: false},
		{Title: "Variants that were disturbed, and whose figures are from a second run", Items: secondRuns(r), Alarm: false},
		{Title: "What disturbed this run, so that its figures may be wrong", Items: r.Disturbances, Alarm: true},
		{Title: "Money rules broken", Items: violations, Alarm: true},
	}...), func(n render.Notice) bool { return len(n.Items) == 0 })
}

func secondRuns(r *result.Result) (reasons []string) {
	for _, second := range r.SecondRuns {
		reasons = append(reasons, second.Variant+": "+second.Reason)
	}
	return reasons
}

// A check that failed is among the claims.
func passedChecks(r *result.Result) (passed []string) {
	for _, check := range r.Checks {
		if check.Holds {
			passed = append(passed, "passed: "+check.Text)
		}
	}
	return passed
}

// summary is the reason that follows the verdict.
func summary(r *result.Result) string {
	held := 0
	for _, c := range r.Claims {
		if c.Holds {
			held++
		}
	}
	text := fmt.Sprintf("%d of %d claims hold", held, len(r.Claims))
	if len(r.Claims) == 0 {
		text = "no claim was judged"
	}
	switch {
	case slices.ContainsFunc(r.Variants, brokeMoneyRule):
		return text + "; a money rule was broken"
	case r.Verdict == result.Inconclusive && len(r.Disturbances) == 0:
		return text + "; " + r.Reason
	case r.Verdict == result.Inconclusive && slices.ContainsFunc(r.Variants, func(v result.Variant) bool { return v.Stall != "" }):
		return text + "; the run stalled, so try again on a machine that stays awake and quiet"
	case r.Verdict == result.Inconclusive:
		return text + "; the run was disturbed, so try again on a quieter machine"
	default:
		return text
	}
}

func overrides(r *result.Result) []string {
	var all []string
	for _, name := range slices.Sorted(maps.Keys(r.Overrides)) {
		all = append(all, name+"="+r.Overrides[name])
	}
	return all
}
