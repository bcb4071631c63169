// Package causes judges the record of a drill. Each cause is one file, and one row of all.
package causes

import (
	"cmp"
	"fmt"
	"slices"

	"headroom/loadtest/internal/drill/evidence"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/stats"
)

// all is in the order in which findings are shown.
var all = []cause{
	crash,
	poolDeadlock,
	noRecovery,
	unboundedPool,
	noDatabaseTimeout,
	healthNeedsDatabase,
	callInTransaction,
	connectionHeld,
	noLimit,
	noTimeout,
	retryAmplification,
	unboundedQueue,
	workersExhausted,
}

// Names returns the name of every cause.
func Names() []string { return stats.Each(all, func(c cause) string { return c.name }) }

// A cause is one fault that the drill looks for.
type cause struct {
	name string
	// check names the search for it, and title the finding, with %s for the dependency.
	check, title string
	// lab teaches it and recipe mends it. Either may be empty.
	lab, recipe string
	suspects    suspects
	// rule judges the trial of an HTTP dependency, and ofDatabase that of the database. Either may be nil.
	rule, ofDatabase func(*trial) ruling
	// inBodies, if set, adds what slow bodies show, where rule has not found the fault.
	inBodies func(*trial, ruling) ruling
	// needsErrors is true if the check cannot hold without the phases in which the dependency fails.
	needsErrors bool
	// withoutRelay, if set, looks for a fault of the database's in the trial of an HTTP dependency.
	withoutRelay func(*trial) ruling
	// chart draws the span that a finding names.
	chart func(*trial) chart
}

// ruleFor is nil if the cause is not looked for in that kind of trial.
func (c cause) ruleFor(t *record.Trial) func(*trial) ruling {
	if t.Relayed {
		return c.ofDatabase
	}
	return c.rule
}

// lookIn applies the cause's own rules to a trial.
func (c cause) lookIn(t *trial) ruling {
	ruled := c.ruleFor(t.Trial)(t)
	if c.inBodies == nil || t.Relayed || ruled.outcome == found {
		return ruled
	}
	return c.inBodies(t, ruled)
}

// suspects are the usual ways to the fault in each stack, as what to look for and its fix.
type suspects struct{ golang, spring, node, python [2]string }

func (s suspects) list() (all []result.Suspect) {
	for i, one := range [][2]string{s.golang, s.spring, s.node, s.python} {
		all = append(all, result.Suspect{Stack: []string{"Go", "Spring", "Node", "Python"}[i], Look: one[0], Fix: one[1]})
	}
	return all
}

// The outcomes, from the one that says least against a service.
type outcome int

const (
	held outcome = iota
	// untested leaves the exit code alone: the file gives no way to make the check, or a finding stands in its way.
	untested
	// undecided makes the drill inconclusive: a phase was spoiled, or something ran out and the drill cannot say what.
	undecided
	found
)

// A ruling is the answer on one cause at one dependency.
type ruling struct {
	outcome    outcome
	text, cost string
	queries    []string
	// during is when a finding was seen, and requests are those that have it.
	during   record.Span
	requests []int
}

func sound(format string, args ...any) ruling {
	return ruling{outcome: held, text: fmt.Sprintf(format, args...)}
}

func notTested(format string, args ...any) ruling {
	return ruling{outcome: untested, text: fmt.Sprintf(format, args...)}
}

func notDecided(format string, args ...any) ruling {
	return ruling{outcome: undecided, text: fmt.Sprintf(format, args...)}
}

func faulty(during record.Span, requests []int, evidence, cost string) ruling {
	return ruling{outcome: found, text: evidence, cost: cost, during: during, requests: requests}
}

// worst lets a check hold only if it held for every request and every call.
func worst(rulings []ruling) ruling {
	return slices.MaxFunc(rulings, func(a, b ruling) int { return cmp.Compare(a.outcome, b.outcome) })
}

// Short names for the words of a sentence.
var (
	spoken  = evidence.Spoken
	counted = evidence.Counted
)
