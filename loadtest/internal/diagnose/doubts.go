package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"headroom/loadtest/internal/result"
	"headroom/services/platform/gate"
)

func cannotTell(reasons ...string) result.Diagnosis {
	return result.Diagnosis{Cause: CannotTell.Name, Evidence: "cannot tell: " + strings.Join(reasons, "; ") + "."}
}

// few lists the first items, and counts the rest.
func few(items []string) []string {
	const shown = 3
	if len(items) <= shown {
		return items
	}
	return append(items[:shown:shown], fmt.Sprintf("and %d more", len(items)-shown))
}

// interrupted comes before any queue, because a mean across a restart or a patch can show one that never was.
func (s stack) interrupted() (result.Diagnosis, bool) {
	for _, service := range s.services() {
		if s.Services[service].Restarted {
			return cannotTell(service+" restarted during the diagnosis, so its counters began again at zero", "its log may say why"), true
		}
	}
	if len(s.Changed) > 0 {
		return cannotTell("settings changed during the diagnosis (" + strings.Join(few(s.Changed), ", ") + ")"), true
	}
	return result.Diagnosis{}, false
}

// healthyOrNot is for a stack in which no cause was found. That is health only if requests were seen to succeed.
func (s stack) healthyOrNot() result.Diagnosis {
	trouble, unseen := slices.Concat(few(s.failedRoutes()), few(s.failedGates()), few(s.stuck())), few(s.unseen())
	if len(trouble) > 0 {
		return cannotTell(slices.Concat(trouble, unseen, []string{"no gate is full, so read the error answers and the logs to find the cause"})...)
	}
	requests, failed := s.requests()
	if requests == 0 && (s.Answers != nil || len(s.Gates) == 0) {
		unseen = append(unseen, "no request was answered during the diagnosis, except health checks, so send some load and try again")
	}
	if len(unseen) > 0 {
		return cannotTell(unseen...)
	}

	evidence := "healthy: no gate is full."
	if s.Answers == nil {
		evidence += " This result was saved without the statuses of its answers."
	} else {
		evidence += fmt.Sprintf(" Of %d requests, %d failed.", requests, failed)
	}
	if limited := s.where(func(g result.ObservedGate) bool { return g.Limit > 0 && g.InUse >= 1 }); len(limited) > 0 {
		g := slices.MaxFunc(limited, func(a, b result.ObservedGate) int { return cmp.Compare(a.InUse/a.Limit, b.InUse/b.Limit) })
		evidence += fmt.Sprintf(" The fullest gate is %s, with %.0f of %.0f %s in use.", name(g), g.InUse, g.Limit, slots(g))
	}
	return result.Diagnosis{Cause: Healthy.Name, Evidence: evidence}
}

// unseen lists the parts of the stack that could hide a cause.
func (s stack) unseen() (parts []string) {
	for _, service := range s.services() {
		if s.Services[service].NoGates {
			parts = append(parts, service+" exposes no gates (headroom_gate_* metrics), so its pools and queues cannot be seen")
		}
		if n := s.Services[service].Missed; n > 0 {
			parts = append(parts, fmt.Sprintf("%s missed %d of the readings of its metrics", service, n))
		}
	}
	if s.Postgres.Refused != "" {
		parts = append(parts, fmt.Sprintf("PostgreSQL refused the connection that reads its statistics (%s)", s.Postgres.Refused))
	}
	return parts
}

// stuck finds requests that hang, which no count of answers shows.
func (s stack) stuck() (holds []string) {
	for _, g := range s.where(func(g result.ObservedGate) bool { return kind(g) != gate.Connections && isHung(g) }) {
		holds = append(holds, fmt.Sprintf("no holder of %s has finished, and the oldest has lasted %.0f s", name(g), g.OldestMS/1000))
	}
	return holds
}
