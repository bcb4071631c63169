package mystery

import (
	"fmt"
	"slices"

	"headroom/loadtest/internal/result"
)

func (e evidence) callWithConnection() string {
	calling := e.gate("db").Inside["payment"]
	return when(calling >= much, "Checkout still holds a connection while it waits for payment: that was %s of the time for which connections were held. "+
		"When payment gets slower, it takes more of the pool.", percent(calling))
}

func (e evidence) callUnderLock() string {
	lock := e.gate("sessions")
	// Behind a long queue, holders run out of time before auth answers, and such a call is not counted as inside the lock.
	if lock.AtLimit() && e.gate("auth").Calls > 0 {
		return fmt.Sprintf("A call to auth still holds the lock, and stops every signed-in customer: %s.", usage(lock))
	}
	calling := lock.Inside["auth"]
	return when(calling >= much, "A call to auth still holds the lock, and stops every signed-in customer: that was %s of the time for which the lock was held.", percent(calling))
}

// canLockUp does not wait for a lock-up, which needs an unlucky burst. Checkouts that each want two
// connections cannot lock up a pool if a gate in front lets in fewer of them than it has connections.
func (e evidence) canLockUp() string {
	db := e.gate("db")
	guarded := slices.ContainsFunc([]string{"payment", "workers"}, func(name string) bool {
		limit := e.gate(name).Limit
		return limit > 0 && limit < db.Limit
	})
	return when(db.Inside["db"] > 0 && !guarded, "Checkout still holds one connection while it waits for a second. "+
		"When %.0f checkouts arrive together, the pool locks up, and no limit keeps them fewer.", db.Limit)
}

func (e evidence) authNotCalled() string {
	return when(e.gate("auth").Calls == 0, "no session expired, so order never called auth and the lock was not tried. "+
		"Trust a session for a second or less, and check again.")
}

func (e evidence) breakerOpened(provider string) string {
	return when(e.gate(provider).BreakerOpen, "the breaker of %s opened, so its limit was not tried. Give its timeout the default value, and check again.", provider)
}

// bulkheadReached also accepts a bulkhead that is half used behind a full gate, because the admission of
// summaries stops at the smallest of three bulkheads.
func (e evidence) bulkheadReached(provider string) (seen string, held bool) {
	g := e.gate(provider)
	if g.AtLimit() || g.Limit > 0 && g.InUse >= g.Limit/2 && e.gate("summary").Full() {
		return fmt.Sprintf("the calls to %s stayed within their limit: %s.", provider, usage(g)), true
	}
	return neverReached(g), false
}

// providerSpared accepts any gate in front of an overloaded provider that keeps its calls from timing out.
func (e evidence) providerSpared(provider string) (seen string, held bool) {
	g := e.gate(provider)
	inFront := []string{"workers", "summary", "outbound", provider}
	full := e.where(func(g result.ObservedGate) bool {
		return g.Service == "order" && slices.Contains(inFront, g.Resource) && g.Full()
	})
	switch {
	case len(full) == 0:
		return neverReached(g), false
	// An overloaded provider can answer for a few seconds, between one opening of the breaker and the next.
	case g.BreakerOpen || g.TimedOut > (1-targetShare)*g.Calls:
		return fmt.Sprintf("calls to %s still time out, so too many of them are let through: %s.", provider, usage(g)), false
	}
	return fmt.Sprintf("%s held calls back (%s), and those to %s ended in time.", label(fullest(full)), usage(fullest(full)), provider), true
}

func neverReached(g result.ObservedGate) string {
	if g.Limit == 0 {
		return fmt.Sprintf("calls to %s had no limit of their own, and %.0f were open at once. Choose a limit that fits the load.", g.Resource, g.InUse)
	}
	return fmt.Sprintf("the limit on calls to %s was never reached: %s. It protects nothing. Choose a limit that fits the load.", g.Resource, usage(g))
}
