//go:build (linux && amd64) || kubernetes

package deploy

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"headroom/loadtest/internal/catalog"
)

// With no node there is nothing to enforce a policy, so this file works out what the policies allow.

type policy struct {
	Spec struct {
		PodSelector     selector
		PolicyTypes     []string
		Ingress, Egress []rule
	}
}

type rule struct {
	From, To []peer
	Ports    []struct {
		Port     any
		EndPort  int
		Protocol string
	}
}

type peer struct {
	PodSelector, NamespaceSelector *selector
	IPBlock                        any
}

// An end is one side of a connection. An outsider stands for anything beyond the namespace.
type end struct {
	labels    map[string]string
	container podContainer
	outsider  bool
}

func (p peer) matches(e end) bool {
	if p.IPBlock != nil || p.NamespaceSelector != nil {
		return e.outsider || p.PodSelector == nil || p.PodSelector.matches(e.labels) // it may cover this namespace too
	}
	return !e.outsider && p.PodSelector.matches(e.labels)
}

func (r rule) allows(other, to end, port int) bool {
	open := len(r.Ports) == 0
	for _, p := range r.Ports {
		first := to.container.port(p.Port)
		if number, ok := p.Port.(float64); ok {
			first = int(number)
		}
		open = open || p.Protocol == "TCP" && (p.Port == nil || first <= port && port <= max(first, p.EndPort))
	}
	peers := slices.Concat(r.From, r.To)
	return open && (len(peers) == 0 || slices.ContainsFunc(peers, func(p peer) bool { return p.matches(other) }))
}

// connects reports whether from may open a TCP connection to a port of to.
func connects(policies []policy, from, to end, port int) bool {
	consents := func(direction string, self, other end) bool {
		isolated := false
		for _, p := range policies {
			if self.outsider || !p.Spec.PodSelector.matches(self.labels) || !slices.Contains(p.Spec.PolicyTypes, direction) {
				continue
			}
			isolated = true
			rules := map[string][]rule{"Ingress": p.Spec.Ingress, "Egress": p.Spec.Egress}[direction]
			if slices.ContainsFunc(rules, func(r rule) bool { return r.allows(other, to, port) }) {
				return true
			}
		}
		return !isolated
	}
	return consents("Egress", from, to) && consents("Ingress", to, from)
}

func neededPaths() []string {
	paths := []string{"lab > postgres:5432"}
	for _, s := range catalog.Services {
		paths = append(paths, fmt.Sprintf("lab > %s:%d", s.Name, s.AdminPort))
		if !s.Stub {
			paths = append(paths, fmt.Sprintf("lab > %s:%d", s.Name, s.Port))
		}
		if s.Declares("database.url") {
			paths = append(paths, s.Name+" > postgres:5432")
		}
		for _, other := range catalog.Services {
			if s.Calls(other) {
				paths = append(paths, fmt.Sprintf("%s > %s:%d", s.Name, other.Name, other.Port))
			}
		}
	}
	return paths
}

func (n namespace) onlyNeededPathsAreOpen(t *testing.T) {
	policies := list[policy](t, n.cluster, n.name, "networkpolicies")
	ends := map[string]end{
		"a pod with no labels":  {},
		"another learner's lab": {labels: n.workloads["lab"].Spec.Template.Metadata.Labels, outsider: true},
	}
	for name, w := range n.workloads {
		ends[name] = end{labels: w.Spec.Template.Metadata.Labels, container: w.main()}
	}
	var open []string
	for source, from := range ends {
		for target, to := range ends {
			for _, p := range to.container.Ports {
				if connects(policies, from, to, p.ContainerPort) {
					open = append(open, fmt.Sprintf("%s > %s:%d", source, target, p.ContainerPort))
				}
			}
		}
		if !from.outsider {
			assert.True(t, connects(policies, from, end{outsider: true}, 53), "%s cannot reach DNS", source)
			assert.False(t, connects(policies, from, end{outsider: true}, 443), "%s can leave the namespace", source)
		}
	}
	assert.ElementsMatch(t, neededPaths(), open)
}
