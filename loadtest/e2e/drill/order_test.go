package drill

import (
	"cmp"
	"fmt"
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/stack"
	"headroom/loadtest/internal/stack/stacktest"
	"headroom/services/labkit/harness/freeport"
)

const orderFile = `schema: 1
name: order
database: ${ORDER_DATABASE}
health: %[1]s/health
dependencies:
  - {name: %[2]s, listen: "%[3]s", upstream: "%[4]s"}
requests:
  - {name: read, url: "%[1]s/api/orders/1", rate: 5}
`

const checkoutRequest = `  - name: checkout-%[2]d
    method: POST
    url: %[1]s/api/orders
    headers: {Authorization: "Bearer ${ORDER_TOKEN}", Idempotency-Key: "{{fresh}}", Content-Type: application/json}
    body: '{"items":[{"sku":"SKU-%[2]d","quantity":1}]}'
    rate: %[3]d
`

const summaryRequest = `  - {name: summary, url: "%s/api/orders/1/summary", rate: %d}
`

const (
	// Checkouts of one product take turns on its row, so a higher rate is spread over several products.
	productRate = 18
	// highRate passes the 40 permits, and the drill's 50 calls, within the timeout of 1 s.
	highRate = 4 * productRate
)

type settings = map[string]string

// order is our order service with some settings.
type order struct {
	// dependency is payment, unless it is set.
	dependency string
	// rate is a multiple of productRate. It is highRate, unless it is set.
	rate     int
	settings settings
	// relay has it reach the database through the drill.
	relay bool
}

func orderWith(setting, value string) order { return order{settings: settings{setting: value}} }

var orderCases = []drillCase{
	{"order_sound", order{}, want{holds: usualChecks + " call_in_transaction no_recovery", limit: 40, timeout: sec, live: true}},
	{"order_sound_at_shipping", order{dependency: "shipping"}, want{holds: usualChecks, limit: 40, timeout: sec}},

	// Every checkout buys one product, so its row lock lets only one call be in flight.
	{"order_one_tx", order{rate: productRate, settings: settings{"order.checkout.mode": "one_tx"}}, want{finds: "call_in_transaction", has: "connection_held"}},
	{"order_no_permits", orderWith("order.payment.permits", "0"), want{finds: "no_limit"}},
	{"order_no_timeout", order{rate: productRate, settings: settings{"order.payment.timeout": "5m"}}, want{finds: "no_timeout", limit: 40}},
	{
		"order_no_retry_budget",
		order{dependency: "shipping", rate: 2 * productRate, settings: settings{"order.shipping.retry.budget": "0", "order.shipping.breaker.enabled": "false"}},
		want{finds: "retry_amplification"},
	},
	{
		"order_retry_unkeyed",
		order{rate: 2 * productRate, settings: settings{"order.checkout.mode": "retry_unkeyed", "order.payment.breaker.enabled": "false"}},
		want{finds: "retry_amplification"},
	},
	{
		"order_few_workers",
		order{rate: 2 * productRate, settings: settings{"order.workers.limit": "20", "order.workers.wait": "5m", "order.request.deadline": "5m", "order.payment.timeout": "5s"}},
		want{finds: "workers_exhausted"},
	},
	{
		"order_handoff_wait",
		order{rate: 2 * productRate, settings: settings{
			"order.handoff.mode": "wait", "order.workers.limit": "30", "order.workers.wait": "5m", "order.request.deadline": "5m", "order.payment.timeout": "5s",
		}},
		want{finds: "workers_exhausted unbounded_queue"},
	},

	// These are broken in ways that the drill does not look for, so any finding is false, and the result must say so.
	{"order_cancel_unknown", orderWith("order.checkout.mode", "cancel_unknown"), want{says: "lost or double payments"}},
	{"order_second_connection", orderWith("order.checkout.mode", "second_connection"), want{says: "a pool deadlock"}},
	{"order_sessions_locked", orderWith("order.sessions.mode", "locked"), want{says: "a lock around another call"}},
	{"order_sessions_narrow", orderWith("order.sessions.mode", "narrow"), want{says: "a stampede on a cache"}},
	// A charge outlasts its request's turn in the executor, so payment's limit is still its permits.
	{"order_handoff_detach", orderWith("order.handoff.mode", "detach"), want{says: "an executor that dependencies share", limit: 40}},
}

func (c order) start(t *testing.T) subject {
	dependency, listen := cmp.Or(c.dependency, "payment"), freeport.Addr(reservePort(t))
	// Payment is quick, so that every variant passes the baseline.
	chosen := settings{"payment.latency": "10ms"}
	maps.Copy(chosen, c.settings)

	scratch, err := stack.NewScratch(t.Context(), stack.ScratchOptions{Programs: stacktest.Programs(t)})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, scratch.Close()) })
	relayed, started := "", func() {}
	running, err := scratch.StartShaped(t.Context(), stack.Shape{Reroute: func(wiring settings) error {
		wiring["order."+dependency+".url"] = "http://" + listen
		if c.relay {
			port, database := reservePort(t), wiring["order.database.url"]
			relayed = "database_listen: " + freeport.Addr(port) + "\n"
			file := fmt.Sprintf(orderFile, "http://"+wiring["order.addr"], dependency, listen, "http://"+wiring[dependency+".addr"])
			started = standBy(t, subject{file: file + relayed, secrets: map[string]string{"ORDER_DATABASE": database}})
			wiring["order.database.url"] = throughRelay(t, database, port)
		}
		return nil
	}}, chosen)
	require.NoError(t, err)
	t.Cleanup(func() { assert.Empty(t, running.Died(), "a service died") })
	started()

	address := running.Services["order"].URL
	return subject{
		file:    fmt.Sprintf(orderFile, address, dependency, listen, running.Services[dependency].URL) + c.requests(address) + relayed,
		secrets: map[string]string{"ORDER_DATABASE": running.Database, "ORDER_TOKEN": logIn(t, running.Services["auth"].URL+"/api/sessions", `{"user":"demo1","password":"demo"}`)},
	}
}

func (c order) requests(address string) (lines string) {
	rate := cmp.Or(c.rate, highRate)
	if c.dependency == "shipping" {
		return fmt.Sprintf(summaryRequest, address, rate)
	}
	for product := range rate / productRate {
		lines += fmt.Sprintf(checkoutRequest, address, product+1, productRate)
	}
	return lines
}
