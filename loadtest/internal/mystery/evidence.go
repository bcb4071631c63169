package mystery

import (
	"cmp"
	"fmt"
	"slices"

	"headroom/loadtest/internal/result"
	"headroom/services/platform/gate"
)

// evidence is an observation with ways to look things up.
type evidence struct{ result.Observation }

// ShowsTrouble reports whether an observation caught an incident at work. Every kind fills a gate.
func ShowsTrouble(o result.Observation) bool {
	return slices.ContainsFunc(o.Gates, result.ObservedGate.Full)
}

// RuleOut says which measurements speak against each wrong half of a guess. It says so if none does.
func (i Incident) RuleOut(guess Guess, o result.Observation) (reasons []string) {
	e := evidence{o}
	add := func(wrong, reason string) {
		switch {
		case !ShowsTrouble(o):
			reason = fmt.Sprintf("No gate was full during the measurement, so it cannot rule out %s.", wrong)
		case reason == "":
			reason = fmt.Sprintf("This measurement alone does not rule out %s.", wrong)
		default:
			reason = fmt.Sprintf("Why not %s? %s", wrong, reason)
		}
		reasons = append(reasons, reason)
	}
	if guess.Resource != i.Resource {
		add(guess.Resource, e.againstResource(guess.Resource, i.Resource))
	}
	if against, known := againstCause[guess.Cause]; known && guess.Cause != i.Cause.Name {
		add(guess.Cause, against(e))
	}
	return reasons
}

func (e evidence) againstResource(guessed, truth string) string {
	if reason := e.notFull(guessed); reason != "" {
		return reason
	}
	if g := e.gate(guessed); g.Inside[truth] >= much {
		return fmt.Sprintf("%s was full, but the requests in it spent %s of their time at %s.", guessed, percent(g.Inside[truth]), truth)
	}
	return e.fullBehind(guessed, truth)
}

// much is the share of a hold that makes another gate the reason for it.
const much = 0.3

// notFull describes one of order's gates, and is empty if that gate was full.
func (e evidence) notFull(resource string) string {
	switch g := e.gate(resource); {
	case g.Resource == "":
		return fmt.Sprintf("No request used %s during the measurement.", resource)
	case g.Full():
		return ""
	default:
		return fmt.Sprintf("%s was not full: %s.", resource, usage(g))
	}
}

// fullBehind is for an outer gate whose holders are counted at a full inner one. It is empty if they are not.
func (e evidence) fullBehind(outer, inner string) string {
	if g := e.gate(inner); g.Full() && g.InUse+g.Waiting >= much*e.gate(outer).InUse {
		return fmt.Sprintf("%s was full, but its requests were waiting at %s: %s.", outer, inner, usage(g))
	}
	return ""
}

// gate returns one of order's gates, or the zero value if nobody used it.
func (e evidence) gate(resource string) result.ObservedGate {
	for _, g := range e.Gates {
		if g.Service == "order" && g.Resource == resource {
			return g
		}
	}
	return result.ObservedGate{}
}

func (e evidence) where(holds func(result.ObservedGate) bool) []result.ObservedGate {
	return slices.DeleteFunc(slices.Clone(e.Gates), func(g result.ObservedGate) bool { return !holds(g) })
}

func (e evidence) ofKind(kind gate.Kind) []result.ObservedGate {
	return e.where(func(g result.ObservedGate) bool { return gate.Kind(g.Kind) == kind })
}

// highest returns the gate with the highest figure, or the zero value if there is no gate.
func highest(gates []result.ObservedGate, figure func(result.ObservedGate) float64) result.ObservedGate {
	if len(gates) == 0 {
		return result.ObservedGate{}
	}
	return slices.MaxFunc(gates, func(a, b result.ObservedGate) int { return cmp.Compare(figure(a), figure(b)) })
}

func fullest(gates []result.ObservedGate) result.ObservedGate {
	return highest(gates, func(g result.ObservedGate) float64 { return share(g.InUse+g.Waiting, g.Limit) })
}

// label gives a provider's own capacity the provider's name.
func label(g result.ObservedGate) string {
	switch {
	case gate.Kind(g.Kind) == gate.Capacity:
		return g.Service
	case g.Service == "order":
		return g.Resource
	}
	return g.Resource + " in " + g.Service
}

func usage(g result.ObservedGate) string {
	if g.Limit == 0 {
		return fmt.Sprintf("%.0f in use, and no limit", g.InUse)
	}
	return fmt.Sprintf("%.0f of %.0f in use, and %.0f waiting", g.InUse, g.Limit, g.Waiting)
}

func share(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*min(1, share)) }
