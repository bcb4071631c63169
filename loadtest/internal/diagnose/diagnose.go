// Package diagnose names the bottleneck in an observation of a stack. It starts at the longest queue
// and follows the holders inwards, since a gate is often full only because its holders wait at another.
package diagnose

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"headroom/loadtest/internal/result"
)

func found(service, resource string, cause Cause, evidence ...string) result.Diagnosis {
	return result.Diagnosis{Resource: &resource, Cause: cause.Name, Evidence: strings.Join(evidence, ". ") + ".", Service: service, Lab: cause.Lab}
}

// A stack is an observation with ways to look things up.
type stack struct{ result.Observation }

// Of diagnoses.
func Of(o result.Observation) result.Diagnosis {
	s := stack{o}
	for _, look := range []func() (result.Diagnosis, bool){s.down, s.interrupted, s.tableLocked, s.busy, s.queued, s.unbounded, s.failing, s.bursting} {
		if d, ok := look(); ok {
			return d
		}
	}
	d := s.healthyOrNot()
	d.Evidence += s.leaking()
	if queue := s.outsider(); queue != nil {
		d.Evidence += " PostgreSQL has a lock queue. " + strings.Join(queue, ". ") + "."
	}
	return d
}

func (s stack) services() []string { return slices.Sorted(maps.Keys(s.Services)) }

func (s stack) where(holds func(result.ObservedGate) bool) []result.ObservedGate {
	return slices.DeleteFunc(slices.Clone(s.Gates), func(g result.ObservedGate) bool { return !holds(g) })
}

func (s stack) down() (result.Diagnosis, bool) {
	if s.Postgres.Down {
		return found("order", poolName, ServiceDown, "PostgreSQL does not answer"), true
	}
	for _, service := range s.services() {
		if s.Services[service].Down {
			return found(service, service, ServiceDown, service+" does not answer"), true
		}
	}
	return result.Diagnosis{}, false
}

// busy comes before any queue, because a lack of cores lengthens every hold.
func (s stack) busy() (result.Diagnosis, bool) {
	for _, service := range s.services() {
		if p := s.Services[service]; p.Runnable >= max(12, 2*p.Procs) && p.CPU >= p.Procs/2 {
			return found(service, cpuName, CPUSaturated,
				fmt.Sprintf("%s uses %.1f of %.0f cores, and %.0f goroutines wait for a core", service, p.CPU, p.Procs, p.Runnable)), true
		}
	}
	return result.Diagnosis{}, false
}

// unbounded finds the piles that no gate counts.
func (s stack) unbounded() (result.Diagnosis, bool) {
	const manyThreads, manyLocks = 100, 8
	for _, service := range s.services() {
		if n := s.Services[service].InSyscall; n >= manyThreads {
			return found(service, threadsName, BlockedThreads, fmt.Sprintf("%s has %.0f OS threads blocked in system calls", service, n)), true
		}
	}
	if s.rowLockWaits() >= manyLocks {
		return found("order", poolName, LockContention, s.lockWaits()...), true
	}
	return result.Diagnosis{}, false
}

func (s stack) failing() (result.Diagnosis, bool) {
	for _, g := range s.Gates {
		bad := dependencyFaults(g)
		if g.BreakerOpen {
			return found(g.Service, g.Resource, FailingDependency, "No gate is full", "Calls to "+g.Resource+" have failed, and its breaker is open"), true
		} else if bad >= max(1, g.Calls/5) {
			return found(g.Service, g.Resource, FailingDependency, "No gate is full",
				fmt.Sprintf("%s of the calls to %s fail or time out", percent(bad/g.Calls), g.Resource)), true
		}
	}
	return result.Diagnosis{}, false
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }
