package report

import (
	"fmt"
	"strings"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
)

const (
	terminalEvidenceLines = 8
	intendedLines         = 3
)

// An exhibit is one piece of evidence, with the variant in which it was found.
type exhibit struct {
	Name, Role, Title, Text string
}

func exhibits(r *result.Result) []exhibit {
	var all []exhibit
	for _, v := range r.Variants {
		for _, e := range v.Evidence {
			all = append(all, exhibit{v.Name, v.Role, e.Title, strings.TrimRight(e.Text, "\n")})
		}
	}
	return all
}

// A variant is excused only the failure that it is meant to show.
func meantToLoseMoney(v result.Variant) bool { return v.Expected == "lost_money" }

func meantToCrash(v result.Variant) bool { return v.Expected == "crash" }

func brokeMoneyRule(v result.Variant) bool { return len(v.Violations) > 0 && !meantToLoseMoney(v) }

// intended gives a calm, short notice of each failure that is the point of its variant.
func intended(r *result.Result) []render.Notice {
	var all []render.Notice
	for _, v := range r.Variants {
		if meantToLoseMoney(v) {
			all = append(all, render.Notice{Title: v.Name + " broke the money rules, as intended", Items: firstOf(v.Violations, intendedLines)})
		}
		if meantToCrash(v) {
			lines := strings.FieldsFunc(v.Crash, func(r rune) bool { return r == '\n' })
			all = append(all, render.Notice{Title: v.Name + " crashed, as intended", Items: firstOf(lines, intendedLines)})
		}
	}
	return all
}

func firstOf(lines []string, n int) []string {
	if len(lines) <= n+1 {
		return lines
	}
	return append(lines[:n:n], fmt.Sprintf("… %d more lines", len(lines)-n))
}
