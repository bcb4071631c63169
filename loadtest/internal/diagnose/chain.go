package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"headroom/loadtest/internal/result"
	"headroom/services/platform/gate"
)

// worst is the gate with the most sufferers. Of those with about as many, it is the slowest to serve them.
func worst(gates []result.ObservedGate) result.ObservedGate {
	most := 0.0
	for _, g := range gates {
		most = max(most, g.Waiting+g.Rejected)
	}
	gates = slices.DeleteFunc(slices.Clone(gates), func(g result.ObservedGate) bool { return g.Waiting+g.Rejected < 0.9*most })
	return slices.MinFunc(gates, func(a, b result.ObservedGate) int { return cmp.Compare(a.Released, b.Released) })
}

func (s stack) queued() (result.Diagnosis, bool) {
	var chain []result.ObservedGate
	for next := s.where(result.ObservedGate.Full); len(next) > 0; {
		chain = append(chain, worst(next))
		behind := map[string]bool{}
		s.markBehind(chain[len(chain)-1], behind)
		for _, passed := range chain {
			delete(behind, passed.Name())
		}
		next = s.where(func(g result.ObservedGate) bool { return behind[g.Name()] && g.Full() })
	}
	if len(chain) == 0 {
		return result.Diagnosis{}, false
	}
	root := chain[len(chain)-1]
	resource, cause, why := s.explain(root)
	evidence := append([]string{fullness(root)}, why...)
	for _, outer := range slices.Backward(chain[:len(chain)-1]) {
		evidence = append(evidence, "That wait also fills "+name(outer))
	}
	return found(root.Service, resource, cause, evidence...), true
}

// markBehind marks the gates at which g's holders spend their time, and so on from those.
func (s stack) markBehind(g result.ObservedGate, marked map[string]bool) {
	for _, inner := range s.Gates {
		if !marked[inner.Name()] && holdsAcross(g, inner) {
			marked[inner.Name()] = true
			s.markBehind(inner, marked)
		}
	}
}

func holdsAcross(g, inner result.ObservedGate) bool {
	const much = 0.3
	switch {
	case inner.Service != g.Service:
		return guards(g, inner.Service)
	case kind(inner) == gate.Connections:
		return false
	case kind(g) == gate.Connections:
		return true
	case kind(g) == gate.Workers:
		// Shares come from holds that have ended, so those that are stuck are counted by heads.
		return g.Inside[inner.Resource] >= much || inner.InUse+inner.Waiting >= much*g.InUse
	}
	return g.Inside[inner.Resource] >= much
}

// name is a gate as a person would call it.
func name(g result.ObservedGate) string {
	switch {
	case kind(g) == gate.Capacity:
		return g.Service + " itself"
	case g.Service == "order":
		return g.Resource
	}
	return g.Resource + " in " + g.Service
}

// slots is what a gate of this kind has.
func slots(g result.ObservedGate) string {
	switch kind(g) {
	case gate.Pool, gate.Connections:
		return "connections"
	case gate.Workers, gate.Executor:
		return "workers"
	case gate.Dependency, gate.Shared, gate.Admission:
		return "permits"
	}
	return "slots"
}

func fullness(g result.ObservedGate) string {
	text := fmt.Sprintf("%s is full: %.0f of %.0f %s in use, and %.0f waiting", name(g), g.InUse, g.Limit, slots(g), g.Waiting)
	if g.Rejected >= 1 {
		text += fmt.Sprintf(". It refuses %.0f callers a second", g.Rejected)
	}
	return text
}
