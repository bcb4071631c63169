package mystery

import (
	"cmp"
	"fmt"
	"slices"

	"headroom/loadtest/internal/diagnose"
	"headroom/loadtest/internal/result"
	"headroom/services/platform/gate"
)

// againstCause has, for every cause that a guess may name, the measurement that rules it out. A
// function returns nothing if its measurement agrees with the cause.
var againstCause = map[string]func(evidence) string{
	diagnose.Healthy.Name:            evidence.somethingFull,
	diagnose.CallInTransaction.Name:  func(e evidence) string { return cmp.Or(e.notFull("db"), e.noCallWithConnection()) },
	diagnose.PoolDeadlock.Name:       func(e evidence) string { return cmp.Or(e.notFull("db"), e.noSecondConnection()) },
	diagnose.PoolTooSmall.Name:       func(e evidence) string { return cmp.Or(e.notFull("db"), e.connectionsIdle()) },
	diagnose.LockContention.Name:     evidence.noRowLocks,
	diagnose.LockQueue.Name:          evidence.noTableLocks,
	diagnose.CallUnderLock.Name:      func(e evidence) string { return e.notFull("sessions") },
	diagnose.TooFewWorkers.Name:      func(e evidence) string { return cmp.Or(e.notFull("workers"), e.fullBehind("workers", "db")) },
	diagnose.ConnectionLimit.Name:    func(e evidence) string { return e.notFull("connections") },
	diagnose.SharedLimit.Name:        func(e evidence) string { return e.notFull("outbound") },
	diagnose.SlowDependency.Name:     evidence.noBulkheadToBlame,
	diagnose.ProviderOverloaded.Name: evidence.noProviderFull,
	diagnose.RetryStorm.Name:         evidence.fewRetries,
	diagnose.HungDependency.Name:     evidence.callsEnd,
	diagnose.FailingDependency.Name:  evidence.noFailuresWithoutQueue,
	diagnose.CPUSaturated.Name:       evidence.coresFree,
	diagnose.BlockedThreads.Name:     evidence.threadsFree,
	diagnose.ServiceDown.Name:        evidence.allAnswer,
}

// when returns the sentence only if the measurement bears it out.
func when(holds bool, format string, args ...any) string {
	if !holds {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

func (e evidence) somethingFull() string {
	g := fullest(e.where(result.ObservedGate.Full))
	return when(g.Full(), "%s was full: %s.", label(g), usage(g))
}

// noBulkheadToBlame needs no queue at a bulkhead, since an admission gate in front of it may have the queue.
func (e evidence) noBulkheadToBlame() string {
	g := fullest(e.ofKind(gate.Dependency))
	if g.AtLimit() {
		return when(g.Inside["db"] >= much, "The bulkhead of %s was full, but the requests in it spent %s of their time at db.", label(g), percent(g.Inside["db"]))
	}
	return "No bulkhead was full." + when(g.InUse >= 1 && g.Limit > 0, " The fullest was %s: %s.", label(g), usage(g))
}

func (e evidence) noProviderFull() string {
	return when(!slices.ContainsFunc(e.ofKind(gate.Capacity), result.ObservedGate.Full), "No provider had a queue of calls.")
}

func (e evidence) noCallWithConnection() string {
	calling := 0.0
	for _, g := range e.ofKind(gate.Dependency) {
		if g.Service == "order" {
			calling += e.gate("db").Inside[g.Resource]
		}
	}
	return when(e.gate("db").HoldMS > 0 && calling < much,
		"Requests that held a connection spent %s of that time on calls to other services.", percent(calling))
}

func (e evidence) noSecondConnection() string {
	db := e.gate("db")
	return when(db.HoldMS > 0 && db.Inside["db"] < much,
		"Requests that held a connection spent %s of that time waiting for a second one. The pool got %.0f connections back each second.", percent(db.Inside["db"]), db.Released)
}

func (e evidence) connectionsIdle() string {
	db, pg := e.gate("db"), e.Postgres
	return when(pg.IdleInTransaction >= db.InUse/2,
		"Of the %.0f connections in use, %.0f were idle inside a transaction. They ran no query, so the queries do not need more connections.",
		db.InUse, pg.IdleInTransaction)
}

func (e evidence) noRowLocks() string {
	pg := e.Postgres
	return when(!pg.Down && pg.Refused == "" && pg.LockWaits < max(1, e.gate("db").Limit/3), "In PostgreSQL, %.0f connections were waiting for a row lock.", pg.LockWaits)
}

func (e evidence) noTableLocks() string {
	pg := e.Postgres
	return when(!pg.Down && pg.Refused == "" && pg.TableLockWaits == 0, "In PostgreSQL, none of order's connections was waiting for a table's lock.")
}

func (e evidence) fewRetries() string {
	retried := func(g result.ObservedGate) float64 { return share(g.Retries, g.Calls) }
	most := retried(highest(e.ofKind(gate.Dependency), retried))
	return cmp.Or(when(most == 0, "No call to a dependency was a retry."),
		when(most < much, "At most %s of the calls to any dependency were retries.", percent(most)))
}

func (e evidence) callsEnd() string {
	const long = 2000 // ms
	oldest := highest(e.ofKind(gate.Dependency), func(g result.ObservedGate) float64 { return g.OldestMS })
	return when(oldest.OldestMS < long || oldest.Released > 0, "Calls to dependencies were ending. The oldest open call had lasted %.0f ms.", oldest.OldestMS)
}

func (e evidence) noFailuresWithoutQueue() string {
	const many = 0.2
	failed := func(g result.ObservedGate) float64 { return share(g.Failed+g.TimedOut, g.Calls) }
	switch worst := highest(e.ofKind(gate.Dependency), failed); {
	case failed(worst) == 0:
		return "No call to a dependency failed or timed out."
	case failed(worst) < many:
		return fmt.Sprintf("Only %s of the calls to %s failed or timed out, and no dependency had more.", percent(failed(worst)), label(worst))
	default:
		full := e.somethingFull()
		return when(full != "", "Some calls to %s failed or timed out, but this cause makes no queue, and %s", label(worst), full)
	}
}

func (e evidence) coresFree() string {
	order := e.Services["order"]
	return when(order.CPU < order.Procs/2, "The order service used %.1f of its %.0f cores.", order.CPU, order.Procs)
}

func (e evidence) threadsFree() string {
	const many = 20
	order := e.Services["order"]
	return when(order.Procs > 0 && order.InSyscall < many, "The number of threads that order had blocked in system calls was only %.0f.", order.InSyscall)
}

func (e evidence) allAnswer() string {
	down := e.Postgres.Down
	for _, service := range e.Services {
		down = down || service.Down
	}
	return when(!down, "PostgreSQL and all %d services answered.", len(e.Services))
}
