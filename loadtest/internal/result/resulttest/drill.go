package resulttest

import (
	"strings"
	"time"

	"headroom/loadtest/internal/result"
)

const awkwardQuery = "SELECT '</pre><img src=x><b id=made>' \x1b[2J\u202e\r\nFROM orders"

// DrillWithEveryFault has names and a query that would be markup or commands if they were not kept as text.
func DrillWithEveryFault() *result.Drill {
	name := "<i>pay\x1b]0;" + strings.Repeat("ment", 15)
	dependency := result.DrillDependency{Name: name, UsedBy: []string{"buy"}, Limit: new(10), TimeoutMS: new(1500.0)}
	for i, phase := range []string{"baseline", "slow", "hung", "failing"} {
		dependency.Phases = append(dependency.Phases, result.Window{Name: phase, From: float64(10 * i), To: float64(10*i + 10)})
	}
	for _, line := range [][3]string{
		{"in flight", "calls in flight", "calls"},
		{"calls", "calls", "/s"},
		{"buy: requests", "goodput", "/s"},
		{"last: requests", "goodput", "/s"},
		{"health: requests", "goodput", "/s"},
	} {
		dependency.Timeline = append(dependency.Timeline, result.Series{Chart: line[0], Name: line[1], Unit: line[2], Step: 25, Values: []*float64{new(1.0), new(10.0)}})
	}
	d := &result.Drill{
		Schema: 1, Name: "../<u>shop", Verdict: "findings", Started: time.Now(), Dependencies: []result.DrillDependency{dependency},
		Requests:     []result.DrillRequest{{Name: "buy", Method: "POST", Path: "/<b id=made>"}},
		NotLookedFor: []string{"lost payments"},
		Held:         []result.DrillNote{{Cause: "no_timeout", Dependency: name, Text: "It hung up."}},
		CannotTell:   []result.DrillNote{{Cause: "no_limit", Dependency: name, Text: "The rate is too low."}},
	}
	for _, f := range [][3]string{
		{"crash", "", ""},
		{"call_in_transaction", "tx-scope", "shorttx"},
		{"connection_held", "pool-wait", "shorttx"},
		{"no_limit", "bulkhead", "bulkhead"},
		{"no_timeout", "breaker", "breaker"},
		{"retry_amplification", "retry-storm", "retrybudget"},
		{"workers_exhausted", "workers", "bulkhead"},
	} {
		d.Findings = append(d.Findings, result.Finding{
			Cause: f[0], Lab: f[1], Recipe: f[2], Dependency: name,
			Title: "Something about " + name, Requests: []string{"buy"}, Evidence: "10 of 10.", Cost: "Reads stop.",
			Suspects: []result.Suspect{{Stack: "Go", Look: "A client with no limit", Fix: "Add one"}},
			Chart: &result.DrillChart{
				Title: "Calls in flight to " + name, Caption: "They rise.", Unit: "calls", Step: 1, Phases: []result.Window{{Name: "hung", To: 2}},
				Lines: []result.DrillLine{{Name: "calls in flight", Look: "typical", Values: []*float64{new(1.0), new(10.0)}}},
			},
		})
	}
	d.Findings[1].Queries = []string{awkwardQuery}
	return d
}
