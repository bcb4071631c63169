package page

import (
	"cmp"
	"fmt"
	"strings"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/result"
)

// drillWords has the title of each fault, and the name of the check that looks for it.
var drillWords = map[string]struct{ title, check string }{
	result.DrillCallInTransaction:  {"A database transaction stays open during the call to %s", "Transactions"},
	result.DrillConnectionHeld:     {"A database connection is held during the call to %s", "Database connections"},
	result.DrillNoLimit:            {"Too many calls to %s can be in flight at once", "Limit on calls"},
	result.DrillNoTimeout:          {"Calls to %s do not time out soon enough", "Timeout"},
	result.DrillRetryAmplification: {"Retries multiply the calls to %s when it fails", "Retries"},
	result.DrillWorkersExhausted:   {"Waiting for %s takes every worker, and the health route hangs too", "Request workers"},
}

func findingTitle(f result.Finding) string {
	if words, ok := drillWords[f.Cause]; ok {
		return fmt.Sprintf(words.title, f.Dependency)
	}
	return f.Cause + ": " + f.Dependency
}

// A drillCheck is one fault that was looked for, and not found or not decided.
type drillCheck struct{ Name, Dependency, Text string }

func drillChecks(notes []result.DrillNote) (checks []drillCheck) {
	for _, n := range notes {
		checks = append(checks, drillCheck{cmp.Or(drillWords[n.Cause].check, n.Cause), n.Dependency, n.Text})
	}
	return checks
}

// drillSummary follows the verdict. It counts, and says how far the counts reach.
func drillSummary(d *result.Drill) string {
	summary := fmt.Sprintf("Checks: %d found a fault, %d held, %d could not tell.", len(d.Findings), len(d.Held), len(d.CannotTell))
	if d.Reason != "" {
		summary = d.Reason + " " + summary
	}
	var tested []string
	for _, dependency := range d.Dependencies {
		tested = append(tested, dependency.Name+calledBy(dependency))
	}
	if len(tested) == 0 {
		return summary + " No dependency was tested."
	}
	return summary + " The drill tested " + strings.Join(tested, "; ") + ". It says nothing of other requests, dependencies or rates."
}

func calledBy(d result.DrillDependency) string {
	if len(d.UsedBy) == 0 {
		return ""
	}
	return " (called by " + strings.Join(d.UsedBy, ", ") + ")"
}

// drillMeasured gives the limit and the timeout that were seen at a dependency, or "" if neither was.
func drillMeasured(d result.DrillDependency) string {
	var seen []string
	if d.Limit != nil {
		seen = append(seen, fmt.Sprintf("calls in flight level off at %d", *d.Limit))
	}
	if d.TimeoutMS != nil {
		seen = append(seen, "the service hangs up after "+render.Duration(d.TimeoutMS).String())
	}
	if len(seen) == 0 {
		return ""
	}
	return "Measured at " + d.Name + ": " + strings.Join(seen, ", and ") + "."
}
