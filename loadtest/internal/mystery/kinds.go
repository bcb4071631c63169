package mystery

import (
	"fmt"
	"math/rand/v2"
	"strconv"

	"headroom/loadtest/internal/diagnose"
	"headroom/loadtest/internal/spec"
)

type settings = map[string]string

type dice struct{ *rand.Rand }

func (d dice) between(low, high int) int { return low + d.IntN(high-low+1) }

func (d dice) dependency() string { return []string{"inventory", "shipping", "loyalty"}[d.IntN(3)] }

// overload returns a hold time at which rate needs 1.6 to 2.2 times the slots.
func (d dice) overload(slots, rate int) string { return ms(slots * d.between(1600, 2200) / rate) }

func ms(n int) string { return fmt.Sprintf("%dms", n) }

// Every stream is sent in every incident, so that the load gives nothing away.
func shop(checkouts, reads, summaries int) []spec.Stream {
	return []spec.Stream{stream("checkout", "checkout", checkouts), stream("reads", "read", reads), stream("summaries", "summary", summaries)}
}

var kinds = []func(dice) Incident{
	func(d dice) Incident {
		permits, rate, slow := d.between(6, 14), d.between(50, 80), d.dependency()
		return Incident{
			Story:    "Half of the order summaries fail at once with a 503. Checkout is fine.",
			Settings: settings{"order." + slow + ".permits": strconv.Itoa(permits), slow + ".latency": d.overload(permits, rate)},
			Streams:  shop(15, 15, rate),
			Resource: slow, Cause: diagnose.SlowDependency, Mend: settings{"order." + slow + ".permits": "40"},
			trial: slowProvider(slow, "checkout", "reads"),
		}
	},
	func(d dice) Incident {
		pool, rate := d.between(8, 14), d.between(60, 90)
		return Incident{
			Story: "Every page is slow, even plain reads. The database's processor is idle.",
			Settings: settings{
				"order.checkout.mode": "one_tx", "order.pool.size": strconv.Itoa(pool), "order.pool.acquire_timeout": "1s",
				"payment.latency": d.overload(pool, rate),
			},
			Streams:  shop(rate, 20, 10),
			Resource: "db", Cause: diagnose.CallInTransaction, Mend: settings{"order.checkout.mode": "split_tx"},
			trial: trial{fault: "payment.latency", spared: []string{"reads"}, flaw: evidence.callWithConnection},
		}.worseBy(2)
	},
	func(d dice) Incident {
		permits, rate := d.between(12, 16), d.between(65, 90)
		return Incident{
			Story: "Order summaries are failing. The teams behind inventory, shipping and loyalty all say that they are fine.",
			Settings: settings{
				"order.outbound.permits": strconv.Itoa(permits), "order.payment.permits": "0", "payment.latency": d.overload(permits, rate),
			},
			Streams:  shop(rate, 15, 30),
			Resource: "outbound", Cause: diagnose.SharedLimit, Misleading: true, Mend: settings{"order.outbound.permits": "0", "order.payment.permits": "40"},
			trial: slowProvider("payment", "summaries", "reads"),
		}
	},
	func(d dice) Incident {
		return Incident{
			Story: "Customers who are signed in wait and wait. Visitors who only browse notice nothing.",
			Settings: settings{
				"order.sessions.mode": "locked", "order.sessions.ttl": ms(d.between(300, 500)), "auth.fault.db_latency": ms(d.between(120, 180)),
			},
			Streams:  shop(d.between(40, 70), 20, 10),
			Resource: "sessions", Cause: diagnose.CallUnderLock, Mend: settings{"order.sessions.mode": "single_flight"},
			trial: trial{fault: "auth.fault.db_latency", spared: []string{"checkout"}, flaw: evidence.callUnderLock, untried: evidence.authNotCalled},
		}.worseBy(2)
	},
	func(d dice) Incident {
		pool, rate := d.between(4, 7), d.between(70, 100)
		return Incident{
			Story: "The load balancer says that /health times out, and the dashboard shows every worker busy. Someone wants to add workers.",
			Settings: settings{
				"order.workers.limit": strconv.Itoa(d.between(24, 40)), "order.workers.wait": "1s", "order.pool.size": strconv.Itoa(pool),
				"order.pool.acquire_timeout": "1s", "order.fault.db_latency": d.overload(pool, rate+20),
			},
			Streams:  shop(2, rate, 3),
			Resource: "db", Cause: diagnose.PoolTooSmall, Misleading: true, Mend: settings{"order.pool.size": strconv.Itoa(5 * pool)},
			trial: trial{fault: "order.fault.db_latency", spared: []string{"reads"}, limit: "db"},
		}.worseBy(1.5)
	},
	func(d dice) Incident {
		slots, rate, slow := d.between(8, 14), d.between(70, 100), d.dependency()
		latency := slots * d.between(1600, 2200) / rate
		return Incident{
			Story: "No order summary gets through at all, though every dependency is up and working hard.",
			Settings: settings{
				slow + ".slots": strconv.Itoa(slots), slow + ".latency": ms(latency), slow + ".abandoned_limit": "20",
				"order.summary.admission": "false", "order." + slow + ".permits": "0", "order." + slow + ".breaker.enabled": "false",
			},
			Streams:  shop(10, 10, rate),
			Resource: slow, Cause: diagnose.ProviderOverloaded,
			Mend: settings{"order." + slow + ".permits": strconv.Itoa(slots)},
			// No setting of ours makes the provider faster.
			Target: 0.85 * (20 + 1000*float64(slots)/float64(latency)),
			trial:  trial{proof: func(e evidence) (string, bool) { return e.providerSpared(slow) }},
		}
	},
	func(d dice) Incident {
		return Incident{
			Story: "Since this morning's release almost nothing succeeds. PostgreSQL is running no queries at all.",
			Settings: settings{
				"order.checkout.mode": "second_connection", "order.pool.size": strconv.Itoa(d.between(4, 6)), "order.pool.acquire_timeout": "1500ms",
				"order.fault.db_latency": "10ms",
			},
			Streams:  shop(d.between(60, 80), 10, 5),
			Resource: "db", Cause: diagnose.PoolDeadlock, Mend: settings{"order.checkout.mode": "split_tx", "order.pool.size": "24"},
			trial: trial{fault: "order.fault.db_latency", spared: []string{"reads"}, limit: "db", flaw: evidence.canLockUp},
		}.worseBy(2)
	},
	func(d dice) Incident {
		workers, rate := d.between(10, 16), d.between(60, 90)
		return Incident{
			Story:    "Every request is slow, whatever it asks for. No dependency reports a queue.",
			Settings: settings{"order.workers.limit": strconv.Itoa(workers), "order.workers.wait": "1s", "payment.latency": d.overload(workers, rate)},
			Streams:  shop(rate, 15, 10),
			Resource: "workers", Cause: diagnose.TooFewWorkers, Mend: settings{"order.workers.limit": "0"},
			trial: slowProvider("payment", "reads"),
		}
	},
}
