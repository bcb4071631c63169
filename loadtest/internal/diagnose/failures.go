package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"headroom/loadtest/internal/result"
)

// A route is not healthy if this share of its answers are faults, or this share are failures of any
// kind. The second is larger, since some customers are declined on a good day too.
const manyFaults, manyFailures = 0.01, 0.05

const checkout = "POST /api/orders"

var checkoutStatuses = map[string]string{"202": "202 (pending)", "402": "402 (declined)", "409": "409 (cancelled or out of stock)"}

func succeeded(a result.Answer) bool {
	if a.Route == checkout && a.Status == "202" {
		return false
	}
	return a.Status == "ok" || strings.HasPrefix(a.Status, "2") || strings.HasPrefix(a.Status, "3")
}

// isFault is true of a failure that the request itself does not explain. 499 is a client that gave up.
func isFault(a result.Answer) bool {
	refused := a.Status == "refused" || strings.HasPrefix(a.Status, "4") && a.Status != "499"
	return !succeeded(a) && !refused
}

// failedRoutes judges each route alone, so that many good reads cannot hide that every checkout fails.
func (s stack) failedRoutes() (failures []string) {
	// The clients' view comes before that of the services behind it.
	for _, a := range slices.Concat(s.answers(false), s.answers(true)) {
		var all, failed, faults float64
		for _, other := range s.Answers {
			if n := float64(other.Count); other.Service == a.Service && other.Route == a.Route {
				all += n
				if !succeeded(other) {
					failed += n
				}
				if isFault(other) {
					faults += n
				}
			}
		}
		if isFault(a) && faults >= manyFaults*all || !succeeded(a) && failed >= manyFailures*all {
			status := a.Status
			if named, ok := checkoutStatuses[status]; ok && a.Route == checkout {
				status = named
			}
			failures = append(failures, fmt.Sprintf("%s answered %d of %.0f requests to %s with %s", a.Service, a.Count, all, a.Route, status))
		}
	}
	return failures
}

// dependencyFaults leaves out the calls that the caller's own deadline ended, which do not show that the dependency is unwell.
func dependencyFaults(g result.ObservedGate) float64 { return g.Failed + g.TimedOut - g.PastDeadline }

// failedGates finds rejections and failed calls that are too few to be the cause, and that a retry or a fallback may hide.
func (s stack) failedGates() (failures []string) {
	for _, g := range s.Gates {
		if bad := dependencyFaults(g); bad > 0 && bad >= manyFailures*g.Calls {
			failures = append(failures, fmt.Sprintf("%s of %s's calls to %s fail or time out", percent(bad/g.Calls), g.Service, g.Resource))
		}
		if g.PastDeadline > 0 && g.PastDeadline >= manyFailures*g.Calls {
			failures = append(failures, fmt.Sprintf("%s's own deadline cuts off %s of its calls to %s, so either that deadline is too short or %[3]s is too slow",
				g.Service, percent(g.PastDeadline/g.Calls), g.Resource))
		}
		if g.Rejected > 0 && g.Rejected >= manyFailures*(g.Rejected+g.Released) {
			failures = append(failures, fmt.Sprintf("%s turned away %s of its callers", name(g), percent(g.Rejected/(g.Rejected+g.Released))))
		}
	}
	return failures
}

// answers returns those of the services that another one called, or those of the rest.
func (s stack) answers(called bool) []result.Answer {
	return slices.DeleteFunc(slices.Clone(s.Answers), func(a result.Answer) bool {
		return called != slices.ContainsFunc(s.Gates, func(g result.ObservedGate) bool { return guards(g, a.Service) })
	})
}

// requests counts what clients sent over HTTP. A tool call is one of those too, so it counts only if it failed.
func (s stack) requests() (all, failed int) {
	for _, a := range s.answers(false) {
		if strings.Contains(a.Route, " ") {
			all += a.Count
		}
		if !succeeded(a) {
			failed += a.Count
		}
	}
	return all, failed
}
