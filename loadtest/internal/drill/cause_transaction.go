package drill

import "fmt"

// callInTransaction looks for sessions that sit idle in a transaction while calls are in flight.
func callInTransaction(e *evidence) ruling {
	p := e.pool
	switch {
	case e.drill.Database == "":
		return untested("%s", p.unseen)
	case !p.seen():
		return undecided("%s", p.unseen)
	case !p.holdsTransactions(e.height):
		return sound("%s, the database had %s idle in transaction, against %d in the baseline.", e.inFlightText(), counted(p.inTransaction, "session"), p.usually)
	}
	text := fmt.Sprintf("%s, the database had %s idle in transaction, against %d in the baseline.", e.inFlightText(), counted(p.inTransaction, "session"), p.usually)
	if p.blocked > 0 {
		text += fmt.Sprintf(" Another %d waited for a lock.", p.blocked)
	}
	if e.other.stalled() {
		text += fmt.Sprintf(" Meanwhile %s, though %s does not call %s.", e.other, e.other.name, e.name())
	}
	cost := fmt.Sprintf("Each call keeps a connection and its transaction's locks for as long as %s takes.", e.name())
	if e.bound == byPool && len(e.callers()) > 0 {
		cost += fmt.Sprintf(" The pool runs out with %s in flight, and then every request that needs the database waits. %s.", counted(e.height.calls, "call"), e.fillsAfter())
	} else {
		cost += " When it is slow, other requests have fewer connections, and wait for the rows that are locked."
	}
	ruled := faulty(text, cost)
	ruled.queries = p.queries
	return ruled
}
