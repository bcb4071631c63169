package drill

import (
	"cmp"
	"fmt"
	"slices"

	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/result"
)

type outcome int

const (
	outcomeFound outcome = iota
	outcomeHeld
	// outcomeUndecided makes the drill inconclusive. outcomeUntested does not: the file left the check out,
	// or a finding stands in its way.
	outcomeUndecided
	outcomeUntested
)

// ruling is the answer on one cause at one dependency.
type ruling struct {
	outcome    outcome
	text, cost string
	queries    []string
}

func faulty(evidence, cost string) ruling {
	return ruling{outcome: outcomeFound, text: evidence, cost: cost}
}

func sound(format string, args ...any) ruling {
	return ruling{outcome: outcomeHeld, text: fmt.Sprintf(format, args...)}
}

func undecided(format string, args ...any) ruling {
	return ruling{outcome: outcomeUndecided, text: fmt.Sprintf(format, args...)}
}

func untested(format string, args ...any) ruling {
	return ruling{outcome: outcomeUntested, text: fmt.Sprintf(format, args...)}
}

var causes = []struct {
	name, lab, recipe string
	rule              func(*evidence) ruling
}{
	{result.DrillCallInTransaction, "tx-scope", "shorttx", callInTransaction},
	{result.DrillConnectionHeld, "pool-wait", "shorttx", connectionHeld},
	{result.DrillNoLimit, "bulkhead", "bulkhead", noLimit},
	{result.DrillNoTimeout, "breaker", "breaker", noTimeout},
	{result.DrillRetryAmplification, "retry-storm", "retrybudget", retryAmplification},
	{result.DrillWorkersExhausted, "workers", "bulkhead", workersExhausted},
}

// judge rules on each cause once for each dependency.
func judge(d *file.Drill, records []*record) *result.Drill {
	out := &result.Drill{Schema: 1, Name: d.Name, Findings: []result.Finding{}, Held: []result.DrillNote{}, CannotTell: []result.DrillNote{}}
	for _, r := range records {
		e := weigh(r)
		out.Reason = cmp.Or(out.Reason, r.cutShort)
		var open []ruling
		for _, cause := range causes {
			ruled := e.rule(cause.rule)
			note := result.DrillNote{Cause: cause.name, Dependency: r.name(), Text: d.Redact(ruled.text)}
			switch ruled.outcome {
			case outcomeFound:
				out.Findings = append(out.Findings, result.Finding{
					Cause: cause.name, Dependency: r.name(), Evidence: note.Text, Cost: d.Redact(ruled.cost),
					Lab: cause.lab, Recipe: cause.recipe, Queries: ruled.queries,
				})
			case outcomeHeld:
				out.Held = append(out.Held, note)
			default:
				out.CannotTell, open = append(out.CannotTell, note), append(open, ruled)
			}
		}
		if i := slices.IndexFunc(open, func(r ruling) bool { return r.outcome == outcomeUndecided }); i >= 0 {
			out.Reason = cmp.Or(out.Reason, open[i].text)
		}
		out.Dependencies = append(out.Dependencies, e.describe())
	}
	switch {
	case len(out.Findings) > 0:
		out.Verdict, out.Reason = "findings", ""
	case out.Reason != "":
		out.Verdict, out.Reason = "inconclusive", d.Redact(out.Reason)
	default:
		out.Verdict = "no_finding"
	}
	return out
}

func (r *record) stallText(phase span) string {
	return fmt.Sprintf(result.DrillStalled+" for %s of a phase of %s. Run the drill again on a quieter machine.", spoken(r.stalledIn(phase)), spoken(phase.length()))
}

// rule applies one cause's reasoning, if there is anything to reason from.
func (e *evidence) rule(reason func(*evidence) ruling) ruling {
	switch {
	case e.height.calls == 0 && e.cutShort != "":
		return undecided("%s", e.cutShort)
	case e.height.calls == 0 && !e.spoilt(e.hung):
		return undecided("No call stayed in flight while %s was slow or hung. If the service caches its answers, put %s in a request.", e.name(), file.Fresh)
	}
	if e.spoilt(e.hung) {
		return undecided("%s", e.stallText(e.hung))
	}
	ruled := reason(e)
	if ruled.outcome == outcomeHeld && e.spoilt(e.baseline) {
		return undecided("%s", e.stallText(e.baseline)) // beside such a baseline anything looks well
	}
	return ruled
}
