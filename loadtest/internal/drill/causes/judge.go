package causes

import (
	"cmp"
	"fmt"
	"slices"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/stats"
)

// notLookedFor is part of every result, so that no finding is not read as no fault.
var notLookedFor = []string{
	"lost or double payments", "a lock around another call", "a stampede on a cache", "an executor that dependencies share",
	"retries in the background", "connect timeouts",
}

// Judge rules on each cause once for each dependency.
func Judge(r *record.Record, accept []file.Accepted) *result.Drill {
	out := &result.Drill{
		Schema: 1, Name: r.Name, Findings: []result.Finding{}, Held: []result.DrillNote{}, CannotTell: []result.DrillNote{},
		Accepted: []result.Finding{}, NotFound: []result.DrillNote{}, NotLookedFor: slices.Concat(notLookedFor, slowAnswers(r)),
	}
	for _, request := range r.Requests {
		out.Requests = append(out.Requests, result.DrillRequest{Name: request.Name, Method: request.Method, Path: request.Path})
	}
	var judged []*trial
	for _, recorded := range r.Trials {
		if t := judgeTrial(out, r, recorded); t != nil {
			judged = append(judged, t)
		}
	}
	if !r.Trials[0].Relayed {
		out.NotLookedFor = append(out.NotLookedFor, "a pool deadlock", "a slow leak of database connections")
		judgeWithoutRelay(out, judged)
	}
	for _, known := range accept {
		setAside(out, known)
	}
	for _, stall := range r.Stalls {
		out.BehindSeconds += stall.Length().Seconds()
	}
	switch i := slices.IndexFunc(out.CannotTell, func(n result.DrillNote) bool { return n.Inconclusive }); {
	case len(out.Findings) > 0:
		out.Verdict, out.Reason = result.DrillFindings, ""
	case i >= 0:
		out.Verdict, out.Reason = string(result.Inconclusive), cmp.Or(out.Reason, out.CannotTell[i].Text)
	default:
		out.Verdict = result.DrillNoFinding
	}
	return out
}

// judgeTrial returns nil for one that was not run.
func judgeTrial(out *result.Drill, r *record.Record, recorded *record.Trial) *trial {
	causes := stats.Filter(all, func(c cause) bool { return c.ruleFor(recorded) != nil })
	if len(recorded.Phases) == 0 {
		for _, c := range causes {
			out.CannotTell = append(out.CannotTell, c.note(recorded.Dependency, notDecided("%s", recorded.NotRun)))
		}
		return nil
	}
	t := newTrial(evidence.Of(r, recorded))
	if t.ending != "" {
		out.Reason = cmp.Or(out.Reason, noRecovery.ruleFor(recorded)(t).text)
	}
	for _, c := range causes {
		switch ruled := t.rule(c); ruled.outcome {
		case found:
			out.Findings = append(out.Findings, c.finding(t, t.Dependency, t.Subject(), ruled))
		case held:
			out.Held = append(out.Held, c.note(t.Dependency, ruled))
		default:
			out.CannotTell = append(out.CannotTell, c.note(t.Dependency, ruled))
		}
	}
	if out.Dependencies = append(out.Dependencies, t.describe()); t.Relayed {
		out.Database = t.describeDatabase()
	}
	return t
}

func (c cause) finding(t *trial, dependency, subject string, ruled ruling) result.Finding {
	return result.Finding{
		Cause: c.name, Dependency: dependency, Check: c.check, Title: fmt.Sprintf(c.title, subject),
		Evidence: ruled.text, Cost: ruled.cost, Lab: c.lab, Recipe: c.recipe, Queries: ruled.queries,
		Requests: t.names(ruled.requests), Suspects: c.suspects.list(), Chart: t.draw(c.chart(t), ruled.during),
	}
}

// rule lets a check hold only beside a baseline that means something, and only if the service was well at the end.
func (t *trial) rule(c cause) ruling {
	if _, deadlocked := t.Deadlocked(); deadlocked && c.name != poolDeadlock.name {
		return notTested("The drill stopped at the pool's deadlock. Mend that and drill again.")
	}
	ruled := c.lookIn(t)
	if t.SkipErrors && c.needsErrors && ruled.outcome != found && t.ending == "" {
		return notTested("This drill left out the phases in which %s fails.", t.Subject())
	}
	if ruled.outcome != held {
		return ruled
	}
	for _, p := range t.PhasesOf(record.Baseline) {
		if t.Spoilt(p.Span) {
			return notDecided("%s", t.stallText(p.Span))
		}
	}
	if t.ending != "" {
		return notDecided("%s But no check holds unless the service is well at the end.", ruled.text)
	}
	return ruled
}

func (c cause) note(dependency string, ruled ruling) result.DrillNote {
	return result.DrillNote{Cause: c.name, Dependency: dependency, Check: c.check, Text: ruled.text, Inconclusive: ruled.outcome == undecided}
}

// setAside moves a known finding out of those that fail the drill, or reports that it did not occur.
func setAside(out *result.Drill, known file.Accepted) {
	i := slices.IndexFunc(out.Findings, func(f result.Finding) bool { return f.Cause == known.Cause && f.Dependency == known.Dependency })
	if i >= 0 {
		out.Findings[i].Reason = known.Reason
		out.Accepted, out.Findings = append(out.Accepted, out.Findings[i]), slices.Delete(out.Findings, i, i+1)
		return
	}
	same := func(n result.DrillNote) bool { return n.Cause == known.Cause && n.Dependency == known.Dependency }
	text := "The file accepts %s, but this drill could not tell whether it still occurs."
	if slices.ContainsFunc(out.Held, same) {
		text = "The file accepts %s, but it no longer occurs. Take it out of accept, so that the drill fails if it comes back."
	}
	if notes := stats.Filter(slices.Concat(out.Held, out.CannotTell), same); len(notes) > 0 {
		out.NotFound = append(out.NotFound, result.DrillNote{Cause: known.Cause, Dependency: known.Dependency, Check: notes[0].Check, Text: fmt.Sprintf(text, known.Cause)})
	}
}

func (t *trial) names(requests []int) []string {
	return stats.Each(requests, func(i int) string { return t.Requests[i].Name })
}
