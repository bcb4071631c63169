package model

// The time that each piece of work takes, in seconds, with no latency added.
const (
	shortTransaction = 0.0015
	shortQuery       = 0.0003
	noQuery          = 0.00005
)

// The round trips to the database that each piece of work makes.
const reserveTrips, recordTrips = 5, 3

// requests says, for each kind of request, which gates it holds while it does what. A kind that is
// missing here has no prediction.
var requests = map[string]func(config) step{
	"health":     func(c config) step { return c.serve("order", step{work: noQuery, source: stepSource{fixed: noQuery}}) },
	"read":       func(c config) step { return c.serve("order", c.database(shortQuery, 1)) },
	"introspect": func(c config) step { return c.serve("auth", c.pool("auth", shortQuery, 1)) },
	"checkout": func(c config) step {
		if c.value("order.checkout.mode") == "one_tx" {
			return c.handOff(c.database(2*shortTransaction, reserveTrips+1, c.permit("payment", c.call("payment"))))
		}
		return c.handOff(step{unreliable: c.value("order.checkout.mode") == "second_connection", inner: []step{
			c.permit("payment", c.database(shortTransaction, reserveTrips), c.call("payment")),
			c.database(shortTransaction, recordTrips),
		}})
	},
	"summary": func(c config) step {
		admission := gate{
			name: "order.summary", slots: unlimited,
			wait: c.number("order.summary.wait"), queue: c.limit("order.summary.queue_limit"),
			source: gateSource{wait: "order.summary.wait", queue: "order.summary.queue_limit"},
		}
		calls := step{parallel: true}
		for _, dep := range []string{"inventory", "shipping", "loyalty"} {
			calls.inner = append(calls.inner, c.permit(dep, c.call(dep)))
			if c.on("order.summary.admission") {
				admission.slots = min(admission.slots, c.limit("order."+dep+".permits"))
				admission.source.slots += " order." + dep + ".permits"
			}
		}
		return c.handOff(step{gate: admission, inner: []step{c.database(shortQuery, 1), calls}})
	},
}

// serve is a service doing something on one of its workers.
func (c config) serve(service string, inner step) step {
	return step{gate: c.gate(service+".workers", "limit"), inner: []step{inner}}
}

// handOff is order doing slow work: on a worker, on the executor, or on both.
func (c config) handOff(work step) step {
	executor := step{gate: c.gate("order.executor", "limit"), inner: []step{work}}
	switch c.value("order.handoff.mode") {
	case "wait":
		return c.serve("order", executor)
	case "detach":
		return executor
	}
	return c.serve("order", work)
}

func (c config) database(work, trips float64, inner ...step) step {
	return c.pool("order", work, trips, inner...)
}

func (c config) pool(service string, work, trips float64, inner ...step) step {
	pool := gate{
		name: service + ".db", slots: c.limit(service + ".pool.size"),
		wait: c.limit(service + ".pool.acquire_timeout"), queue: c.limit(service + ".pool.queue_limit"),
		source: gateSource{slots: service + ".pool.size", wait: service + ".pool.acquire_timeout", queue: service + ".pool.queue_limit"},
	}
	leaks := service == "order" && c.value("order.checkout.mode") == "no_release"
	return step{
		gate: pool, work: work + trips*c.number(service+".fault.db_latency"), inner: inner,
		unreliable: leaks || c.number(service+".fault.db_idle_timeout") > 0,
		source:     stepSource{fixed: work, delay: service + ".fault.db_latency", times: trips},
	}
}

// permit holds the limit that all dependencies share, and then the dependency's own.
func (c config) permit(dep string, inner ...step) step {
	own := step{gate: c.gate("order."+dep, "permits"), inner: inner}
	if c.on("order." + dep + ".adaptive.enabled") {
		own.gate.slots = unlimited // it moves, so it has no ceiling
	}
	return step{gate: c.gate("order.outbound", "permits"), inner: []step{own}}
}

// call is one attempt on a stub, which queues for as long as it takes.
func (c config) call(dep string) step {
	capacity := gate{
		name: dep + ".capacity", slots: c.limit(dep + ".slots"), wait: unlimited, queue: c.limit(dep + ".queue_limit"),
		stub: true, breaker: c.on("order." + dep + ".breaker.enabled"),
		source: gateSource{slots: dep + ".slots", queue: dep + ".queue_limit", abandoned: dep + ".abandoned_limit"},
	}
	work := logNormal(c.number(dep+".latency"), c.number(dep+".latency_p99"))
	work.gate, work.source = capacity, stepSource{delay: dep + ".latency", times: 1}
	return step{
		timeout:    c.limit("order." + dep + ".timeout"),
		unreliable: c.number(dep+".error_rate")+c.number(dep+".lose_reply_rate")+c.number(dep+".decline_rate") > 0,
		inner:      []step{c.serve(dep, work)},
		source:     stepSource{dependency: "order." + dep},
	}
}

// hasPolicy reports whether a gate admits by a rule other than a fixed limit for all comers.
func (c config) hasPolicy() bool {
	return c.on("order.payment.adaptive.enabled") || c.on("order.priority.enabled")
}

// gate reads a gate whose settings start with its name.
func (c config) gate(name, slots string) gate {
	from := gateSource{slots: name + "." + slots, wait: name + ".wait", queue: name + ".queue_limit"}
	return gate{name: name, slots: c.limit(from.slots), wait: c.number(from.wait), queue: c.limit(from.queue), source: from}
}
