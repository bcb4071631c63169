package mystery

import (
	"fmt"
	"maps"
	"slices"

	"headroom/loadtest/internal/catalog"
)

// changed names the settings that are no longer as the incident made them.
func (i Incident) changed(now settings) (names []string) {
	all := i.All()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		was, _ := catalog.Parse(name, all[name])
		if is, _ := catalog.Parse(name, now[name]); is != was {
			names = append(names, name)
		}
	}
	return names
}

// changes lists the learner's changes, as name=value.
func (i Incident) changes(now settings) (changes []string) {
	for _, name := range i.changed(now) {
		changes = append(changes, name+"="+now[name])
	}
	return changes
}

// otherFaults are the modes that are broken on purpose, with what each does. A trial tries only its own
// incident's fault, so a stack can stand it with one of these on.
var otherFaults = []struct{ setting, harm string }{
	{"order.checkout.mode=one_tx", "Checkout holds a connection while it waits for payment, so a slow payment fills the pool."},
	{"order.checkout.mode=second_connection", "Checkout holds one connection while it waits for a second, so the pool can lock up."},
	{"order.checkout.mode=cancel_unknown", "When a charge times out, the order is cancelled, although the customer may have paid."},
	{"order.checkout.mode=retry_unkeyed", "When a charge times out, it is sent again, so the customer may pay twice."},
	{"order.checkout.mode=no_release", "When a charge fails, checkout keeps its connection, so the pool runs out."},
	{"order.sessions.mode=locked", "Each call to auth holds a lock that every signed-in customer needs."},
	{"order.sessions.mode=narrow", "When a session expires, every request that needs it calls auth at the same time."},
	{"order.handoff.mode=wait", "Requests wait for a second, small pool of threads."},
	{"order.handoff.mode=detach", "Work waits for a second, small pool of threads, even after its client has left."},
	{"order.explanation.mode=held", "A streamed answer keeps its connection, so a few customers fill the pool."},
}

// untriedFault describes a broken mode that the learner has switched on, or is empty.
func (i Incident) untriedFault(now settings) string {
	changes := i.changes(now)
	for _, fault := range otherFaults {
		if slices.Contains(changes, fault.setting) {
			return fmt.Sprintf("The stack stood the trial, but %s brings in another fault, which this trial does not try. %s Switch it off, and check again.",
				fault.setting, fault.harm)
		}
	}
	return ""
}
