package mystery

import (
	"fmt"
	"maps"
	"slices"

	"headroom/loadtest/internal/machine"
	"headroom/loadtest/internal/result"
)

// A trial is what a stack must do, beyond reaching the target, for a change to count as a mend.
type trial struct {
	// fault is the latency that the trial raises, to worse. With none, the incident itself is the trial.
	fault, worse string
	// spared are the streams that must keep their goodput meanwhile.
	spared []string
	// limit names a gate of order's that must be seen to hold calls back.
	limit string
}

// nearTimeout is as slow as a provider can be while its calls still succeed, so that no breaker opens.
const nearTimeout = "800ms"

// twice is the trial that doubles a latency of the incident's.
func (i Incident) twice(fault string, spared ...string) Incident {
	i.trial = trial{fault: fault, worse: ms(int(2000 * size(i.Settings[fault]))), spared: spared}
	return i
}

// worsened is the incident as it is during its trial.
func (i Incident) worsened() Incident {
	i.Settings = maps.Clone(i.Settings)
	i.Settings[i.trial.fault] = i.trial.worse
	return i
}

// judgeTrial confirms or withdraws the finding that an incident is mended.
func (i Incident) judgeTrial(mended Recovery, m Measurement) Recovery {
	if doubt := m.doubt(); doubt != "" {
		return i.found(mended.Goodput, CannotTell, "Cannot tell.", doubt)
	}
	when := "Under this load"
	if i.trial.fault != "" {
		when = fmt.Sprintf("When the check raised %s to %s", i.trial.fault, i.trial.worse)
	}
	// A busy machine makes calls slower, which fills a limit. It does not leave one nearly empty.
	if g := (evidence{m.Observation}).gate(i.trial.limit); g.InUse < g.Limit/4 && g.Calls > 0 && !g.BreakerOpen {
		return i.found(mended.Goodput, Workaround, workaroundHeadline, when+", "+neverReached(g))
	}
	seen, held := i.seenInTrial(m)
	if reason := machine.Judge(m.Conditions, m.Window).Against(held); reason != "" {
		return i.disturbed(mended.Goodput, reason)
	}
	switch {
	case !held && i.trial.fault != "" && (evidence{m.Observation}).gate(i.trial.limit).BreakerOpen:
		return i.found(mended.Goodput, CannotTell, "Cannot tell.", fmt.Sprintf("%s, the breaker of %s opened, so its limit was not tried.", when, i.trial.limit),
			"Give its timeout the default value, and check again.")
	case !held:
		return i.found(mended.Goodput, Workaround, workaroundHeadline, when+", "+seen)
	case seen != "":
		mended.Explanation += " " + when + ", " + seen
	}
	return mended
}

// seenInTrial ends a sentence with what the stack did. It is empty if the trial asks nothing.
func (i Incident) seenInTrial(m Measurement) (seen string, held bool) {
	for _, s := range i.Streams {
		if got := m.Streams[s.Name]; slices.Contains(i.trial.spared, s.Name) && got < targetShare*s.Rate {
			return fmt.Sprintf("the stream %s fell to %.0f of %.0f a second. %s", s.Name, got, s.Rate, m.stillFull()), false
		}
	}
	if i.trial.limit != "" {
		e := evidence{m.Observation}
		g := e.gate(i.trial.limit)
		if !e.reached(g) {
			return neverReached(g), false
		}
		// An overloaded provider can answer for a few seconds, between one opening of the breaker and the next.
		if i.trial.fault == "" && (g.BreakerOpen || g.TimedOut > (1-targetShare)*g.Calls) {
			return fmt.Sprintf("calls to %s still time out, so their limit is too high: %s.", i.trial.limit, usage(g)), false
		}
		return fmt.Sprintf("the calls to %s stayed within their limit: %s.", i.trial.limit, usage(g)), true
	}
	if len(i.trial.spared) > 0 {
		return fmt.Sprintf("the stream %s kept its goodput.", i.trial.spared[0]), true
	}
	return "", true
}

func neverReached(g result.ObservedGate) string {
	return fmt.Sprintf("the limit on calls to %s was never reached: %s. It protects nothing. Choose a limit that fits the load.", g.Resource, usage(g))
}

// reached also accepts a bulkhead that is half used behind a full gate, because the admission of
// summaries stops at the smallest of three bulkheads.
func (e evidence) reached(g result.ObservedGate) bool {
	return g.AtLimit() || g.Limit > 0 && g.InUse >= g.Limit/2 && e.gate("summary").Full()
}
