package mystery

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"headroom/loadtest/internal/machine"
)

// A trial is what a stack must do, beyond reaching the target, for a change to count as a mend. It looks
// only at measurements, so any setting that makes the stack do this is a mend.
type trial struct {
	// fault is the latency that the trial raises, to worse. With none, the incident itself is the trial.
	fault, worse string
	// spared are the streams that must keep their goodput meanwhile.
	spared []string
	// limit names a gate of order's that must not stay nearly empty.
	limit string

	// Each of the rest may be nil. flaw describes the cause, if it is still seen at work.
	flaw func(evidence) string
	// untried says why the worse fault did not reach the stack, if it did not.
	untried func(evidence) string
	// proof ends a sentence with what else the stack had to do, or with how it failed to.
	proof func(evidence) (seen string, held bool)
}

// nearTimeout is as slow as a provider can be while its calls still succeed, so that no breaker opens.
const nearTimeout = "800ms"

// slowProvider is the trial in which a provider gets so slow that its bulkhead must hold calls back.
func slowProvider(name string, spared ...string) trial {
	return trial{
		fault: name + ".latency", worse: nearTimeout, spared: spared, limit: name,
		untried: func(e evidence) string { return e.breakerOpened(name) },
		proof:   func(e evidence) (string, bool) { return e.bulkheadReached(name) },
	}
}

// worseBy makes the trial multiply the incident's fault.
func (i Incident) worseBy(factor float64) Incident {
	usual, _ := time.ParseDuration(i.Settings[i.trial.fault]) // a test parses every incident's settings
	i.trial.worse = ms(int(factor * float64(usual.Milliseconds())))
	return i
}

// worsened is the incident as it is during its trial.
func (i Incident) worsened() Incident {
	i.Settings = maps.Clone(i.Settings)
	i.Settings[i.trial.fault] = i.trial.worse
	return i
}

func (t trial) flawIn(m Measurement) string { return m.ask(t.flaw) }

func (m Measurement) ask(question func(evidence) string) string {
	if question == nil {
		return ""
	}
	return question(evidence{m.Observation})
}

// judgeTrial judges m, which was measured in the trial. first had its goodput at the target.
func (i Incident) judgeTrial(first, m Measurement) Recovery {
	found := func(finding, headline string, explanation ...string) Recovery {
		return i.found(first.Goodput, finding, headline, explanation...)
	}
	if doubt := m.doubt(); doubt != "" {
		return found(CannotTell, cannotTellHeadline, doubt)
	}
	when := "Under this load,"
	if i.trial.fault != "" {
		when = fmt.Sprintf("When the check raised %s to %s,", i.trial.fault, i.trial.worse)
	}
	if flaw := i.trial.flawIn(m); flaw != "" {
		return found(Workaround, workaroundHeadline, flaw)
	}
	if why := m.ask(i.trial.untried); why != "" {
		return found(CannotTell, cannotTellHeadline, when, why)
	}
	// A busy machine makes calls slower, which fills a limit. It does not leave one nearly empty.
	if g := (evidence{m.Observation}).gate(i.trial.limit); g.InUse < g.Limit/4 && g.Released > 0 {
		return found(Workaround, workaroundHeadline, when, neverReached(g))
	}
	seen, held := i.seenInTrial(m)
	switch reason, other := machine.Judge(m.Conditions, m.Window).Against(held), i.untriedFault(first.After); {
	case reason != "":
		return i.disturbed(first.Goodput, reason)
	case !held:
		return found(Workaround, workaroundHeadline, when, seen)
	case other != "":
		return found(CannotTell, cannotTellHeadline, other)
	}
	return found(Mended, "Mended.", "You set "+strings.Join(i.changes(first.After), ", ")+".", when, seen)
}

// seenInTrial ends a sentence with what the stack did.
func (i Incident) seenInTrial(m Measurement) (seen string, held bool) {
	for _, s := range i.Streams {
		if got := m.Streams[s.Name]; slices.Contains(i.trial.spared, s.Name) && got < targetShare*s.Rate {
			return fmt.Sprintf("the stream %s fell to %.0f of %.0f a second. %s", s.Name, got, s.Rate, m.stillFull()), false
		}
	}
	if i.trial.proof != nil {
		return i.trial.proof(evidence{m.Observation})
	}
	return fmt.Sprintf("the stream %s kept its goodput.", i.trial.spared[0]), true
}
