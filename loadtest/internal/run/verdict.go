package run

import (
	"fmt"
	"slices"
	"strings"

	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

// checks are what every variant of every lab must pass, whatever the lab claims. A disturbance excuses a
// slow answer, and so an audit that was never reached, but neither lost money nor a crash.
func checks(variants []result.Variant) []result.Claim {
	var faults, crashes []string
	excused := true
	for _, v := range variants {
		v = unexpected(v)
		excused = excused && len(v.Violations) == 0 && (!v.Unaudited || v.Unfinished != "")
		for _, violation := range v.Violations {
			faults = append(faults, v.Name+": "+violation)
		}
		if v.Unaudited {
			faults = append(faults, v.Name+": not audited, because it ended before its orders and charges were compared")
		}
		if v.Crash != "" {
			crashes = append(crashes, v.Name+": "+v.Crash)
		}
	}
	money := result.Claim{Text: "The money adds up in every variant", Holds: len(faults) == 0}
	if len(faults) > 0 {
		money.Detail, money.Disturbed = faults[0], excused
	}
	if len(faults) > 1 {
		money.Detail += fmt.Sprintf(", and %d more", len(faults)-1)
	}
	up := result.Claim{Text: "Every service stays up", Holds: len(crashes) == 0, Detail: strings.Join(crashes, "\n")}
	if slices.ContainsFunc(variants, func(v result.Variant) bool { return v.Expected != "" }) {
		money.Text += " that is not meant to fail"
	}
	if up.Holds && slices.ContainsFunc(variants, func(v result.Variant) bool { return v.Crash != "" }) {
		up.Text += ", unless it is meant to crash"
	}
	return []result.Claim{money, up}
}

// unexpected returns v without the failure that it is meant to show. A dead stack cannot be audited.
func unexpected(v result.Variant) result.Variant {
	switch {
	case v.Expected == spec.LostMoney:
		v.Violations = nil
	case v.Expected == spec.Crash && v.Crash != "":
		v.Crash, v.Unaudited = "", false
	}
	return v
}

// judge completes a result that has its variants: with its claims, its checks and its verdict. It returns
// the variants of which a second run could settle an inconclusive one.
func (j *Job) judge(res *result.Result, figures lookup, shortfalls []shortfall) []result.SecondRun {
	for _, s := range shortfalls {
		res.Note = strings.TrimSpace(res.Note + " " + s.text)
	}
	var claims []spec.Claim
	claims, res.Unjudged = splitClaims(j.Profile.Claims, res)
	res.Claims = []result.Claim{} // in JSON a list, even if it is empty
	var all []doubt
	for _, c := range claims {
		judged := advise(judgeClaim(c, figures), c, figures)
		doubts := j.doubts(c, judged.Holds, res.Variants)
		for _, s := range shortfalls {
			if !judged.Holds && slices.ContainsFunc(slices.Concat(c.Measure, c.Per), s.affects) {
				doubts = append(doubts, doubt{reason: s.text})
			}
		}
		judged.Disturbed = len(doubts) > 0
		res.Claims, all = append(res.Claims, judged), append(all, doubts...)
	}
	for _, v := range res.Variants {
		if v.Unfinished != "" {
			all = append(all, doubt{v.Name, v.Unfinished})
		}
	}
	return decide(res, all)
}

// decide gives the verdict on a result whose claims are judged, and the reason for an inconclusive one.
func decide(r *result.Result, doubts []doubt) (again []result.SecondRun) {
	r.Checks = checks(r.Variants)
	for _, check := range r.Checks {
		if !check.Holds {
			r.Claims = append(r.Claims, check)
		}
	}
	for _, d := range doubts {
		// One reason for each variant is enough.
		if slices.Contains(r.Disturbances, d.String()) || named(again, d.variant) {
			continue
		}
		r.Disturbances = append(r.Disturbances, d.String())
		if d.variant != "" {
			again = append(again, result.SecondRun{Variant: d.variant, Reason: d.reason})
		}
	}
	r.Verdict, r.Reason = verdict(r)
	// A stall in a window that no claim reads leaves the verdict alone, and still spoils that window's figures.
	for _, v := range r.Variants {
		if v.Stall != "" && !named(again, v.Name) {
			r.Disturbances = append(r.Disturbances, doubt{v.Name, v.Stall}.String())
		}
	}
	if r.Verdict != result.Inconclusive {
		return nil
	}
	return again
}

func named(runs []result.SecondRun, variant string) bool {
	return slices.ContainsFunc(runs, func(s result.SecondRun) bool { return s.Variant == variant })
}

// One claim that fails undisturbed refutes a lab, whatever happened to the others. Part of a lab can
// refute it, but only the whole can confirm it.
func verdict(r *result.Result) (_ result.Verdict, reason string) {
	switch {
	case slices.ContainsFunc(r.Claims, func(c result.Claim) bool { return !c.Holds && !c.Disturbed }):
		return result.Refuted, ""
	case len(r.Disturbances) > 0:
		return result.Inconclusive, strings.Join(r.Disturbances, "; ")
	case len(r.Skipped) > 0:
		return result.Inconclusive, "only a whole run can confirm a lab, and this partial run left out " + strings.Join(r.Skipped, ", ")
	case len(r.Unjudged) > 0:
		return result.Inconclusive, fmt.Sprintf("only a whole run can confirm a lab, and this partial run left %d of its claims unjudged", len(r.Unjudged))
	}
	return result.Confirmed, ""
}
