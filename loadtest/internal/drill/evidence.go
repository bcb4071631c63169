package drill

import "fmt"

// bound is what stopped the calls in flight from rising.
type bound int

const (
	// unbounded calls rose as far as the load pushed them.
	unbounded bound = iota
	// ownLimit is a limit on this dependency alone: the rest of the service stayed well.
	ownLimit
	byPool
	byWorkers
	// byShared is something that other requests need too, and unclear may also be a limit of its own.
	byShared
	unclear
)

// evidence is the measurements that several causes share.
type evidence struct {
	*record
	height        height
	pool          pool
	other, health *witness
	bound         bound
}

func weigh(r *record) *evidence {
	e := &evidence{record: r, height: r.measureHeight()}
	e.pool = r.measurePool(e.height)
	e.other, e.health = r.witnesses(e.height)
	e.bound = e.findBound()
	return e
}

func (e *evidence) findBound() bound {
	inTransaction := e.pool.holdsTransactions(e.height)
	// A row lock lets few calls through, and the rest of the pool waits for it.
	poolFull := e.pool.seen() && (e.pool.matches || inTransaction && e.pool.blocked > 0)
	switch {
	case !e.height.capped:
		return unbounded
	case e.healthHangs():
		// Health may need a connection itself, or lose its worker to the requests that wait for one.
		behindPool := poolFull && e.health.usesDatabase || e.other.stalled() && e.answeredPast(e.health, e.other, e.height)
		if behindPool && !e.pool.outnumbered(e.height) {
			return byPool
		}
		return byWorkers
	case e.other.stalled():
		switch {
		case poolFull || inTransaction:
			return byPool
		case e.other.callsAnother && e.pool.seen():
			return byShared
		case e.pool.outnumbered(e.height):
			return byWorkers
		case e.health.well():
			return byPool
		}
		return byShared
	case poolFull && inTransaction && e.pool.blocked > 0, poolFull && e.poolWitness() == nil:
		return unclear
	case e.other == nil && !e.health.well():
		return unclear
	}
	return ownLimit
}

// healthHangs leaves out a health route that only reports the dependency as down, at once.
func (e *evidence) healthHangs() bool {
	if !e.health.stalled() {
		return false
	}
	return e.health.typical > e.normal[e.health.stream].lateAfter() || e.other.stalled() ||
		e.other == nil && !e.failsWithDependency(e.health.stream)
}

// poolWitness is a stream that stayed well though it needs a connection, as far as can be seen.
func (e *evidence) poolWitness() *witness {
	switch {
	case e.other.well() && (e.other.usesDatabase || !e.pool.seen()):
		return e.other
	case e.health.well() && e.health.usesDatabase:
		return e.health
	}
	return nil
}

// pushed reports whether the calls went high enough for a quiet service to mean something.
func (e *evidence) pushed() bool { return e.height.capped || e.height.calls > e.drill.LimitWithin }

// inFlightText begins a sentence on the height.
func (e *evidence) inFlightText() string {
	return fmt.Sprintf("With %s to %s in flight", counted(e.height.calls, "call"), e.name())
}

// fillsAfter says at what latency the file's rate keeps that many calls in flight.
func (e *evidence) fillsAfter() string {
	return fmt.Sprintf("At %g requests a second, that happens once %s takes %s", e.callerRate(), e.name(),
		spoken(seconds(float64(e.height.requests())/e.callerRate())))
}
