package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"headroom/loadtest/internal/result"
	"headroom/services/platform/gate"
)

const most = 0.5

// explain says why the gate at the root of the chain is full.
func (s stack) explain(g result.ObservedGate) (resource string, _ Cause, why []string) {
	switch kind(g) {
	case gate.Pool:
		cause, why := s.explainPool(g)
		return g.Resource, cause, why
	case gate.Capacity:
		return s.explainProvider(g)
	case gate.Connections:
		return g.Resource, ConnectionLimit, []string{"No other gate is full, so it is idle or slow clients that hold the connections"}
	case gate.Workers, gate.Executor:
		return g.Resource, TooFewWorkers, s.spending(g)
	case gate.Lock:
		return g.Resource, CallUnderLock, s.spending(g)
	case gate.Shared:
		return g.Resource, SharedLimit, s.spending(g)
	case gate.CPU:
		return g.Resource, CPUSaturated, []string{ceiling(g)}
	case gate.Threads:
		return g.Resource, BlockedThreads, []string{fmt.Sprintf("One call has blocked its thread for %.0f ms", g.OldestMS)}
	case gate.Storage:
		return g.Resource, ProviderOverloaded, []string{ceiling(g)}
	default:
		return s.explainBulkhead(g)
	}
}

// explainBulkhead is for any limit on calls: to a dependency, to a tool, or to several at once.
func (s stack) explainBulkhead(g result.ObservedGate) (resource string, _ Cause, why []string) {
	if isHung(g) {
		return g.Resource, HungDependency, []string{fmt.Sprintf("No call has ended, and the oldest has lasted %.0f s", g.OldestMS/1000)}
	}
	if shortOfHeadroom(g) {
		return g.Resource, TooLittleHeadroom, []string{bursts(g)}
	}
	// An admission gate stands in for the tightest bulkhead behind it.
	if inner, ok := s.innermost(g); ok && inner.AtLimit() && kind(inner) == gate.Dependency {
		return inner.Resource, SlowDependency, append(s.spending(g), fmt.Sprintf("The real limit is the bulkhead of %s, which has %.0f permits", inner.Resource, inner.Limit))
	}
	return g.Resource, SlowDependency, s.spending(g)
}

func isHung(g result.ObservedGate) bool {
	const long = 2000 // ms
	return g.Released == 0 && g.OldestMS >= long
}

func (s stack) explainPool(g result.ObservedGate) (Cause, []string) {
	if g.Service != "order" { // the profile and PostgreSQL's counts are order's
		return PoolTooSmall, []string{ceiling(g)}
	}
	idle := fmt.Sprintf("PostgreSQL sees %.0f of these connections idle inside a transaction", s.Postgres.IdleInTransaction)
	if n := s.goroutines(wantsSecondConnection); n >= most*g.Limit || g.Inside[g.Resource] >= most {
		return PoolDeadlock, []string{idle, "The requests that hold them are waiting for a second connection"}
	}
	if n := s.goroutines(streamsWithConnection); n >= most*g.Limit {
		return HeldByStream, []string{
			fmt.Sprintf("%.0f of the requests that hold them are waiting for the next piece of a streamed answer", n),
			fmt.Sprintf("One connection has been held for %.0f ms", g.OldestMS),
		}
	}
	if inner, ok := s.innermost(g); ok && kind(inner) == gate.Dependency {
		return CallInTransaction, []string{idle, fmt.Sprintf("A connection is held for %.0f ms, as a mean over all kinds of request, and %s of that time is spent waiting for %s",
			g.HoldMS, percent(g.Inside[inner.Resource]), inner.Resource)}
	}
	if n := s.goroutines(callsWithConnection); n >= most*g.Limit {
		return CallInTransaction, []string{idle, fmt.Sprintf("%.0f of the requests that hold them are waiting for another service", n)}
	}
	if s.rowLockWaits() >= g.Limit/3 {
		return LockContention, s.lockWaits()
	}
	if why, ok := s.leaked(g); ok {
		return ConnectionLeak, why
	}
	if g.InUse < most*g.Limit {
		return PoolTooSmall, []string{"The other connections are still being opened"}
	}
	return PoolTooSmall, []string{
		"The requests that hold them are running their own queries", ceiling(g),
		"A larger pool helps only if the database can do more work",
	}
}

func (s stack) explainProvider(g result.ObservedGate) (string, Cause, []string) {
	for _, caller := range s.where(func(caller result.ObservedGate) bool { return guards(caller, g.Service) && caller.Calls > 0 }) {
		sent := fmt.Sprintf("%s sends it %.0f calls a second", caller.Service, caller.Calls)
		if caller.Retries >= caller.Calls/3 {
			return g.Service, RetryStorm, []string{ceiling(g), sent + ", and " + percent(min(1, caller.Retries/caller.Calls)) + " of those are retries"}
		}
		if caller.TimedOut >= caller.Calls/3 {
			return g.Service, ProviderOverloaded, []string{ceiling(g), sent + ", and " + percent(caller.TimedOut/caller.Calls) + " of those time out"}
		}
	}
	return g.Service, ProviderOverloaded, []string{ceiling(g)}
}

func (s stack) rowLockWaits() float64 { return s.Postgres.LockWaits - s.Postgres.TableLockWaits }

func (s stack) lockWaits() []string {
	return append([]string{fmt.Sprintf("%.0f of order's connections wait for a row lock in PostgreSQL", s.rowLockWaits())}, s.outsider()...)
}

// innermost returns the gate at which g's holders spend most of their time, passing over those that
// only wrap another.
func (s stack) innermost(g result.ObservedGate) (result.ObservedGate, bool) {
	inside := s.where(func(inner result.ObservedGate) bool {
		return inner.Service == g.Service && inner.Resource != g.Resource && g.Inside[inner.Resource] >= most
	})
	if len(inside) == 0 {
		return result.ObservedGate{}, false
	}
	wraps := func(outer result.ObservedGate) (share float64) {
		for _, part := range outer.Inside {
			share += part
		}
		return math.Round(min(1, share))
	}
	return slices.MinFunc(inside, func(a, b result.ObservedGate) int {
		return cmp.Or(cmp.Compare(wraps(a), wraps(b)), cmp.Compare(g.Inside[b.Resource], g.Inside[a.Resource]))
	}), true
}

func (s stack) spending(g result.ObservedGate) []string {
	if inner, ok := s.innermost(g); ok {
		return []string{fmt.Sprintf("The requests inside it spend %s of their time on %s", percent(g.Inside[inner.Resource]), inner.Resource), ceiling(g)}
	}
	return []string{ceiling(g)}
}

func ceiling(g result.ObservedGate) string {
	if g.HoldMS == 0 {
		return "No slot was given back"
	}
	if g.Limit == 1 {
		return fmt.Sprintf("It lets in one caller at a time, for %.0f ms on average, so it can serve %.0f a second", g.HoldMS, 1000/g.HoldMS)
	}
	return fmt.Sprintf("With %.0f %s, each held for %.0f ms on average, it can serve %.0f a second", g.Limit, slots(g), g.HoldMS, 1000*g.Limit/g.HoldMS)
}
