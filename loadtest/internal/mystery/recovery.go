package mystery

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"headroom/loadtest/internal/result"
)

// What a check can find.
const (
	Mended     = "mended"
	Workaround = "workaround"
	NotYet     = "not_yet"
	CannotTell = "cannot_tell"
)

// A Recovery says whether the incident is mended: its cause is removed, and goodput came back.
type Recovery struct {
	Goodput float64 `json:"goodput"`
	Target  float64 `json:"target"`
	Mended  bool    `json:"mended"`
	// Finding is Mended, Workaround, NotYet or CannotTell, and Headline says the same to a person.
	Finding  string `json:"finding"`
	Headline string `json:"headline"`
	// Explanation names the mend, or says why the change is not one.
	Explanation string `json:"explanation"`
}

// A Measurement is what one check saw.
type Measurement struct {
	Goodput float64
	// Before and After have every setting, as the services reported it at each end of the check.
	Before, After map[string]string
	Observation   result.Observation
}

// Judge needs both halves for a mend. Goodput alone also comes back when a larger limit hides the
// cause, and the right setting alone may be too little.
func (i Incident) Judge(m Measurement) Recovery {
	found := func(finding, headline string, explanation ...string) Recovery {
		return Recovery{m.Goodput, i.Target, finding == Mended, finding, headline, strings.Join(explanation, " ")}
	}
	if doubt := m.doubt(); doubt != "" {
		return found(CannotTell, "Cannot tell.", doubt, "Check again.")
	}
	const stillThere = "None of your changes removes the cause."
	switch r, recovered := i.remedy(m.After), m.Goodput >= i.Target; {
	case r.mend != "" && recovered:
		return found(Mended, "Mended.", r.mend)
	case r.mend != "":
		return found(NotYet, "Not yet.", "You changed the right setting, but goodput is under the target.", m.stillFull())
	case r.workaround != "" && recovered:
		return found(Workaround, "Not mended: this is a workaround.", r.workaround)
	case r.workaround != "":
		return found(NotYet, "Not yet.", r.workaround)
	case recovered:
		return found(Workaround, "Not mended: the cause is still there.", "Goodput reached the target in this check.", stillThere, i.Cause.Meaning+".")
	}
	return found(NotYet, "Not yet.", stillThere)
}

// doubt says why the goodput may not belong to the settings, or is empty.
func (m Measurement) doubt() string {
	if !maps.Equal(m.Before, m.After) || len(m.Observation.Changed) > 0 {
		return "A setting changed during the check."
	}
	for _, name := range slices.Sorted(maps.Keys(m.Observation.Services)) {
		if service := m.Observation.Services[name]; service.Down || service.Restarted {
			return fmt.Sprintf("The %s service stopped or restarted during the check.", name)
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
