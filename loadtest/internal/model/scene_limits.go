package model

import (
	"slices"

	"headroom/loadtest/internal/spec"
)

// beyondGates names something in a plan's load or stack that a Scene cannot describe, if there is any.
func beyondGates(plan spec.Plan) string {
	switch {
	case plan.Replicas > 1 || plan.MaxConnections > 0:
		return "replicas, or PostgreSQL's own limit"
	case slices.ContainsFunc(plan.Faults, func(f spec.Fault) bool { return !f.OnlySets() }):
		return "a fault that does more than change a setting"
	}
	for _, s := range plan.Streams {
		switch {
		case requests[s.Request] == nil:
			return "what a " + s.Request + " request does"
		case s.Client.Retries > 0:
			return "clients that retry"
		case s.ViaNginx:
			return "a proxy"
		case s.RampTo > 0:
			return "a rate that changes"
		}
	}
	return ""
}

// beyondGates does the same for the settings at one moment.
func (c config) beyondGates(streams []spec.Stream) string {
	switch {
	case c.on("order.payment.adaptive.enabled"):
		return "a limit that adapts"
	case c.on("order.priority.enabled"):
		return "priorities"
	}
	for _, s := range streams {
		switch p := flatten(requests[s.Request](c)); {
		case p.unreliable:
			return "errors, or connections that leak or deadlock"
		case p.root.varies():
			return "a latency with a tail"
		}
	}
	return ""
}
