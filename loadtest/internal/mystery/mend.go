package mystery

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"headroom/loadtest/internal/diagnose"
)

// A change is the settings that the learner has made, beside those that the incident began with.
type change struct{ before, now settings }

// size reads a count or a duration.
func size(value string) float64 {
	if length, err := time.ParseDuration(value); err == nil {
		return length.Seconds()
	}
	n, _ := strconv.ParseFloat(value, 64) // the service has accepted it
	return n
}

func (c change) raised(name string) bool { return size(c.now[name]) > size(c.before[name]) }

// unlimited is for the limits of which 0 means none.
func (c change) unlimited(name string) bool { return size(c.now[name]) == 0 }

func (c change) show(name string) string { return name + "=" + c.now[name] }

// A remedy is what the settings say of a change. At most one of its fields is set.
type remedy struct {
	// mend names a change that removes the cause.
	mend string
	// workaround names a change that can only hide the cause, and says why.
	workaround string
}

func mend(format string, args ...any) remedy { return remedy{mend: fmt.Sprintf(format, args...)} }

func workaround(format string, args ...any) remedy {
	return remedy{workaround: fmt.Sprintf(format, args...)}
}

// remedies has one entry for the cause of each kind of incident. resource is the one that ran out.
var remedies = map[diagnose.Cause]func(c change, resource string) remedy{
	diagnose.SlowDependency: func(c change, resource string) remedy {
		switch permits := "order." + resource + ".permits"; {
		case c.unlimited(permits):
			return workaround("%s removes the limit. The next time that %s is slow, nothing stops calls from piling up. Choose a limit that fits the load.", c.show(permits), resource)
		case c.raised(permits):
			return mend("%s gives the bulkhead more permits. It needs the calls per second × the time of one call.", c.show(permits))
		}
		return remedy{}
	},
	diagnose.CallInTransaction: func(c change, _ string) remedy {
		return c.ofCheckout("Checkout gives its connection back before it calls payment.",
			"Checkout still holds a connection while it waits for payment. When payment gets slower, the larger pool fills too.")
	},
	diagnose.PoolDeadlock: func(c change, _ string) remedy {
		return c.ofCheckout("Checkout never holds one connection while it waits for another.",
			"Checkout still holds one connection while it waits for a second. When more checkouts arrive together, the larger pool locks up too.")
	},
	diagnose.SharedLimit: func(c change, _ string) remedy {
		const shared, own = "order.outbound.permits", "order.payment.permits"
		switch {
		case !c.unlimited(own) && (c.unlimited(shared) || size(c.now[own]) < size(c.now[shared])):
			return mend("%s gives payment a limit of its own. With %s, payment cannot take every permit from the other calls.", c.show(own), c.show(shared))
		case c.unlimited(shared):
			return workaround("%s removes the shared limit, and payment has no limit of its own. When payment gets slower, nothing stops its calls from piling up.", c.show(shared))
		case c.raised(shared):
			return workaround("%s makes the shared limit larger. Payment can still take all of it. When payment gets slower, summaries fail again.", c.show(shared))
		}
		return remedy{}
	},
	diagnose.CallUnderLock: func(c change, _ string) remedy {
		const mode, ttl = "order.sessions.mode", "order.sessions.ttl"
		switch {
		case c.now[mode] == "single_flight":
			return mend("%s calls auth outside the lock. A request waits only for its own session.", c.show(mode))
		case c.raised(ttl):
			return workaround("%s makes calls to auth rarer. Each call still holds the lock and stops every signed-in customer. "+
				"A customer who has logged out also keeps access for longer.", c.show(ttl))
		}
		return remedy{}
	},
	diagnose.PoolTooSmall: func(c change, _ string) remedy {
		const pool, workers = "order.pool.size", "order.workers.limit"
		switch {
		case c.raised(pool):
			return mend("%s gives the queries more connections. Here a larger pool is right, because each connection is held only for its own queries.", c.show(pool))
		case c.raised(workers) || c.unlimited(workers):
			return workaround("%s lets more requests in. They all wait for the same few connections.", c.show(workers))
		}
		return remedy{}
	},
	diagnose.ProviderOverloaded: func(c change, resource string) remedy {
		switch permits, breaker := "order."+resource+".permits", "order."+resource+".breaker.enabled"; {
		case !c.unlimited(permits):
			return mend("%s limits the calls that we send to %s. It finishes those calls in time, and we refuse the rest quickly.", c.show(permits), resource)
		case c.now[breaker] == "true":
			return workaround("%s stops the calls after they have failed. Each time the breaker closes, we overload %s again.", c.show(breaker), resource)
		}
		return remedy{}
	},
	diagnose.TooFewWorkers: func(c change, _ string) remedy {
		if workers := "order.workers.limit"; c.raised(workers) || c.unlimited(workers) {
			return mend("%s lets more requests run at the same time. That is safe here, because nothing behind the workers was full.", c.show(workers))
		}
		return remedy{}
	},
}

// ofCheckout is for the two ways in which checkout misuses its connection, which have the same mend.
func (c change) ofCheckout(whyMended, whyNot string) remedy {
	const mode, pool = "order.checkout.mode", "order.pool.size"
	switch {
	case c.now[mode] == "split_tx":
		return mend("%s uses two short transactions. %s", c.show(mode), whyMended)
	case c.raised(pool):
		return workaround("%s makes the pool larger. %s", c.show(pool), whyNot)
	}
	return remedy{}
}

// otherFaults are the settings that swap the incident's fault for another one, with what that one does.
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

// remedy judges the settings alone. Whether the change is enough is a matter of measurement.
func (i Incident) remedy(now settings) remedy {
	c := change{i.All(), now}
	for _, fault := range otherFaults {
		if name, value, _ := strings.Cut(fault.setting, "="); c.now[name] == value && c.before[name] != value {
			return workaround("%s brings in another fault. %s", fault.setting, fault.harm)
		}
	}
	return remedies[i.Cause](c, i.Resource)
}
