package run

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

// lookup gives the value that a reference had, or nil.
type lookup func(spec.Reference) *float64

// splitClaims returns the claims that refer only to the variants that ran, and the others' texts.
func splitClaims(claims []spec.Claim, res *result.Result) (judged []spec.Claim, unjudged []string) {
	absent := func(r spec.Reference) bool {
		if r.Variant == spec.Knee {
			return res.Sweep == nil
		}
		return !slices.ContainsFunc(res.Variants, func(v result.Variant) bool { return v.Name == r.Variant })
	}
	for _, c := range claims {
		if slices.ContainsFunc(slices.Concat(c.Measure, c.Per), absent) {
			unjudged = append(unjudged, c.Text)
		} else {
			judged = append(judged, c)
		}
	}
	return judged, unjudged
}

func advise(judged result.Claim, c spec.Claim, figures lookup) result.Claim {
	if value, _, err := sum(c.Measure, figures); !judged.Holds && err == nil {
		judged.Advice = strings.ReplaceAll(c.Otherwise, "{}", strconv.FormatFloat(value, 'f', 0, 64))
	}
	return judged
}

// judgeClaim gives no benefit of the doubt: what was not measured does not hold.
func judgeClaim(c spec.Claim, figures lookup) result.Claim {
	judged := result.Claim{Text: c.Text, AtLeast: c.AtLeast, AtMost: c.AtMost, Ratio: len(c.Per) > 0, Unit: c.Unit()}
	value, parts, err := sum(c.Measure, figures)
	if err != nil {
		judged.Detail = err.Error()
		return judged
	}
	if len(c.Measure) > 1 {
		judged.Detail = parts
	}
	if judged.Ratio {
		divisor, divisorParts, err := sum(c.Per, figures)
		if err != nil {
			judged.Detail = err.Error()
			return judged
		}
		judged.Detail = parts + " ÷ " + divisorParts
		if divisor == 0 {
			// Something against nothing is above every bound; nothing against nothing shows nothing.
			judged.Holds = value > 0 && c.AtMost == nil
			return judged
		}
		value /= divisor
	}
	judged.Figure = &value
	judged.Holds = (c.AtLeast == nil || value >= *c.AtLeast) && (c.AtMost == nil || value <= *c.AtMost)
	return judged
}

func sum(references []spec.Reference, figures lookup) (total float64, shown string, err error) {
	var parts []string
	for _, r := range references {
		value := figures(r)
		if value == nil {
			return 0, "", fmt.Errorf("%s.%s@%s has no value", r.Variant, r.Figure, r.Window.Name)
		}
		total += *value
		decimals := 1
		if *value < 1 {
			decimals = 2
		}
		parts = append(parts, strings.TrimSuffix(strings.TrimSuffix(strconv.FormatFloat(*value, 'f', decimals, 64), ".00"), ".0"))
	}
	if len(parts) > 1 {
		return total, "(" + strings.Join(parts, " + ") + ")", nil
	}
	return total, parts[0], nil
}
