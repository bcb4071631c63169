package mystery

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"headroom/loadtest/internal/machine"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

// What a check can find.
const (
	Mended     = "mended"
	Workaround = "workaround"
	NotYet     = "not_yet"
	CannotTell = "cannot_tell"
)

const (
	workaroundHeadline = "Not mended: this is a workaround."
	notYetHeadline     = "Not yet."
	cannotTellHeadline = "Cannot tell."
)

// A Recovery says whether the incident is mended: goodput came back, and the stack stood a trial.
type Recovery struct {
	Goodput float64 `json:"goodput"`
	Target  float64 `json:"target"`
	Mended  bool    `json:"mended"`
	// Finding is Mended, Workaround, NotYet or CannotTell, and Headline says the same to a person.
	Finding  string `json:"finding"`
	Headline string `json:"headline"`
	// Explanation says what the stack did.
	Explanation string `json:"explanation"`
	// Disturbed is true if the finding is CannotTell because of the machine.
	Disturbed bool `json:"disturbed,omitempty"`
}

// A Measurement is what one check saw.
type Measurement struct {
	Goodput float64
	// Streams has the goodput of each stream, by name.
	Streams map[string]float64
	// Restarted is true if order has restarted since it was given the incident's settings.
	Restarted bool
	// Before and After have every setting, as the services reported it at each end of the check.
	Before, After map[string]string
	Observation   result.Observation
	// Conditions count their times from the start of the check, and Window is where Goodput was measured.
	Conditions result.Conditions
	Window     spec.Window
}

// A Measure measures the stack under the fault of an incident, which may be worse than the one that is on.
type Measure func(Incident) (Measurement, error)

// Check measures and judges. If the machine stands in the way of a finding, it does so once more.
func (i Incident) Check(measure Measure) (Recovery, error) {
	if first, err := i.checkOnce(measure); err != nil || !first.Disturbed {
		return first, err
	}
	second, err := i.checkOnce(measure)
	second.Explanation = "The first measurement was disturbed, so this is a second one. " + second.Explanation
	return second, err
}

// checkOnce puts a stack whose goodput is back through the incident's trial.
func (i Incident) checkOnce(measure Measure) (Recovery, error) {
	m, err := measure(i)
	if err != nil {
		return Recovery{}, err
	}
	if r, settled := i.judgeBeforeTrial(m); settled {
		return r, nil
	}
	first := m
	if i.trial.fault != "" {
		judged := maps.Clone(first.After)
		if m, err = measure(i.worsened()); err != nil {
			return Recovery{}, err
		}
		// A change between the two measurements counts as one during the check.
		judged[i.trial.fault] = m.After[i.trial.fault]
		if maps.Equal(m.Before, m.After) {
			m.Before = judged
		}
	}
	return i.judgeTrial(first, m), nil
}

func (i Incident) found(goodput float64, finding, headline string, explanation ...string) Recovery {
	return Recovery{
		Goodput: goodput, Target: i.Target, Mended: finding == Mended, Finding: finding, Headline: headline, Explanation: strings.Join(explanation, " "),
	}
}

func (i Incident) disturbed(goodput float64, reason string) Recovery {
	r := i.found(goodput, CannotTell, cannotTellHeadline, "Your change may be right, but during the check "+reason+".", "Close other programs and check again.")
	r.Disturbed = true
	return r
}

// judgeBeforeTrial settles a check whose first measurement is enough. That is never so for a mend.
func (i Incident) judgeBeforeTrial(m Measurement) (_ Recovery, settled bool) {
	if doubt := m.doubt(); doubt != "" {
		return i.found(m.Goodput, CannotTell, cannotTellHeadline, doubt), true
	}
	// With the cause still there, the incident is not mended on any machine.
	cause, recovered := i.trial.flawIn(m), m.Goodput >= i.Target
	if len(i.changed(m.After)) == 0 {
		cause = "No setting has changed, so the cause is still there."
	}
	switch reason := machine.Judge(m.Conditions, m.Window).Against(recovered); {
	case cause != "" && recovered:
		return i.found(m.Goodput, Workaround, workaroundHeadline, cause), true
	case cause != "":
		return i.found(m.Goodput, NotYet, notYetHeadline, cause), true
	case reason != "":
		return i.disturbed(m.Goodput, reason), true
	case !recovered:
		return i.found(m.Goodput, NotYet, notYetHeadline, "Goodput is under the target.", m.stillFull()), true
	}
	return Recovery{}, false
}

// doubt says why the goodput may not belong to the settings, and what to do. It is empty if there is no doubt.
func (m Measurement) doubt() string {
	if m.Restarted {
		return "The order service restarted and lost the mystery's settings, so the fault may be gone by accident. " +
			"Press \"Set them again\" in the console, or start the mystery again."
	}
	if !maps.Equal(m.Before, m.After) || len(m.Observation.Changed) > 0 {
		return "A setting changed during the check. Check again."
	}
	for _, name := range slices.Sorted(maps.Keys(m.Observation.Services)) {
		if service := m.Observation.Services[name]; service.Down || service.Restarted {
			return fmt.Sprintf("The %s service stopped or restarted during the check. Check again.", name)
		}
	}
	return ""
}

func (m Measurement) stillFull() string {
	if full := (evidence{m.Observation}).where(result.ObservedGate.Full); len(full) > 0 {
		return fmt.Sprintf("%s is full: %s.", label(fullest(full)), usage(fullest(full)))
	}
	return "No gate is full, so old requests may still have been finishing. Check again."
}
