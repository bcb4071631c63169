package drill

import "fmt"

// connectionHeld looks for calls that level off at the pool's size, with no transaction open.
func connectionHeld(e *evidence) ruling {
	switch {
	case e.pool.holdsTransactions(e.height):
		return untested("The open transaction holds the connection. Mend that and drill again, to see whether the connection is then given back.")
	case e.bound == byPool:
		return heldConnections(e)
	case e.pool.outnumbered(e.height) && !e.other.stalled():
		return sound("%s, the database had only %s, so the calls do not each hold one.", e.inFlightText(), counted(e.pool.sessions, "session"))
	case e.bound == byWorkers:
		return untested("The workers ran out first, which hides whether a call also holds a connection.")
	case e.bound == byShared:
		return undecided("%s", e.sharedText())
	case !e.pushed():
		return undecided("%s", e.tooLowARate())
	case e.poolWitness() != nil && !e.pool.seen():
		return sound("%s, %s. If that request uses the database, the pool did not run out. The drill saw no sessions, so it could not check that.", e.inFlightText(), e.poolWitness())
	case e.poolWitness() != nil:
		return sound("%s, %s, so it did not wait for a connection.", e.inFlightText(), e.poolWitness())
	case e.other.stalled():
		return undecided("%s, %s, but the calls had not levelled off as they do at a full pool. Raise the rate of %s, or use a quieter machine.", e.inFlightText(), e.other, e.callerNames())
	}
	return untested("No request in the file reads the database without calling %s. Add one, to show whether the pool runs out.", e.name())
}

func heldConnections(e *evidence) ruling {
	stalled := e.other
	if !stalled.stalled() {
		stalled = e.health
	}
	text := fmt.Sprintf("Calls to %s levelled off at %d, where the load asked for %d. Meanwhile %s, though %s does not call %s.",
		e.name(), e.height.calls, e.height.demand, stalled, stalled.name, e.name())
	if e.health.well() {
		text += fmt.Sprintf(" Workers were free: %s.", e.health)
	}
	if e.pool.seen() {
		text += fmt.Sprintf(" The database had %s, and no transaction was kept open.", counted(e.pool.sessions, "session"))
	} else {
		text += " The drill saw no sessions, so a transaction may be open too, or the shared pool may not be the database's."
	}
	return faulty(text, fmt.Sprintf("Each call keeps a connection that it does not use. The pool runs out with %s in flight, and then every request that needs the database waits. %s.",
		counted(e.height.calls, "call"), e.fillsAfter()))
}

func (e *evidence) sharedText() string {
	if e.other.callsAnother && e.pool.seen() {
		return fmt.Sprintf("Calls to %s levelled off at %d and %s. That request calls another dependency, so the two may share one limit or one HTTP client's connections. Give each dependency its own.",
			e.name(), e.height.calls, e.other)
	}
	lacking := "Add health to the file, with a route that calls nothing, to tell which."
	if e.drill.Health != "" {
		lacking = "The health route cannot tell which, because it depends on " + e.name() + ". Name one that calls nothing."
	}
	return fmt.Sprintf("Calls to %s levelled off at %d and %s, so the pool or the workers ran out. %s", e.name(), e.height.calls, e.other, lacking)
}
