package drill

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/shop"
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

// An orderCase is our order service with some settings.
type orderCase struct {
	name   string
	always bool
	// dependency is payment, unless it is set.
	dependency string
	// rate is a multiple of productRate. It is highRate, unless it is set.
	rate     int
	settings settings
	want     expectation
}

func has(cause string) expectation { return expectation{causes: []string{cause}} }

var orderCases = []orderCase{
	{name: "defaults", always: true, want: expectation{limit: 40, timeout: time.Second}},
	{name: "defaults_at_shipping", dependency: "shipping", want: expectation{limit: 40, timeout: time.Second}},

	// Every checkout buys one product, so its row lock lets only one call be in flight.
	{name: "one_tx", rate: productRate, settings: settings{"order.checkout.mode": "one_tx"}, want: has("call_in_transaction")},
	{name: "no_permits", settings: settings{"order.payment.permits": "0"}, want: has("no_limit")},
	{name: "no_timeout", rate: productRate, settings: settings{"order.payment.timeout": "5m"}, want: expectation{causes: []string{"no_timeout"}, limit: 40}},
	{
		name: "no_retry_budget", dependency: "shipping", rate: 2 * productRate, want: has("retry_amplification"),
		settings: settings{"order.shipping.retry.budget": "0", "order.shipping.breaker.enabled": "false"},
	},
	{
		name: "retry_unkeyed", rate: 2 * productRate, want: has("retry_amplification"),
		settings: settings{"order.checkout.mode": "retry_unkeyed", "order.payment.breaker.enabled": "false"},
	},
	{
		name: "few_workers", rate: 2 * productRate, want: has("workers_exhausted"),
		settings: settings{"order.workers.limit": "20", "order.workers.wait": "5m", "order.request.deadline": "5m", "order.payment.timeout": "5s"},
	},
	{
		name: "handoff_wait", rate: 2 * productRate, want: has("workers_exhausted"),
		settings: settings{
			"order.handoff.mode": "wait", "order.workers.limit": "30", "order.workers.wait": "5m",
			"order.request.deadline": "5m", "order.payment.timeout": "5s",
		},
	},

	// These are broken in ways that are none of the drill's six causes, so any finding is false.
	// It cannot see money, or a lock or a pool that payment's calls do not fill.
	{name: "cancel_unknown", settings: settings{"order.checkout.mode": "cancel_unknown"}},
	{name: "second_connection", settings: settings{"order.checkout.mode": "second_connection"}},
	{name: "sessions_locked", settings: settings{"order.sessions.mode": "locked"}},
	{name: "sessions_narrow", settings: settings{"order.sessions.mode": "narrow"}},
	// Nor can it see that other dependencies share the executor. A charge outlasts its request's turn there,
	// so payment's limit is still its permits.
	{name: "handoff_detach", settings: settings{"order.handoff.mode": "detach"}, want: expectation{limit: 40}},
}

func TestUnderLoadADrillNamesTheFlawsOfOurOrderService(t *testing.T) {
	t.Parallel()
	for _, c := range orderCases {
		if c.always || *all {
			t.Run(c.name, func(t *testing.T) { examine(t, c.want, c.start) })
		}
	}
}

func (c orderCase) start(t *testing.T) subject {
	dependency, listen := cmp.Or(c.dependency, "payment"), freeport.Addr(reservePort(t))
	// Payment is quick, so that every variant passes the baseline.
	chosen := settings{"payment.latency": "10ms"}
	maps.Copy(chosen, c.settings)

	scratch, err := stack.NewScratch(t.Context(), stack.ScratchOptions{Programs: stacktest.Programs(t)})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, scratch.Close()) })
	running, err := scratch.StartShaped(t.Context(), stack.Shape{Reroute: func(wiring settings) error {
		wiring["order."+dependency+".url"] = "http://" + listen
		return nil
	}}, chosen)
	require.NoError(t, err)
	t.Cleanup(func() { assert.Empty(t, running.Died(), "a service died") })

	order := running.Services["order"].URL
	return subject{
		file:       fmt.Sprintf(orderFile, order, dependency, listen, running.Services[dependency].URL) + c.requests(order),
		dependency: dependency,
		secrets:    map[string]string{"ORDER_DATABASE": running.Database, "ORDER_TOKEN": logIn(t, running.Services["auth"].URL)},
	}
}

func (c orderCase) requests(order string) (lines string) {
	rate := cmp.Or(c.rate, highRate)
	if c.dependency == "shipping" {
		return fmt.Sprintf(summaryRequest, order, rate)
	}
	for product := range rate / productRate {
		lines += fmt.Sprintf(checkoutRequest, order, product+1, productRate)
	}
	return lines
}

func logIn(t *testing.T, auth string) string {
	response := shop.Client{}.Request(http.MethodPost, auth+"/api/sessions", `{"user":"demo1","password":"demo"}`).Send(t.Context())
	require.NoError(t, response.Err)
	require.Equal(t, http.StatusCreated, response.Status, "%s", response.Body)
	var session struct{ Token string }
	require.NoError(t, json.Unmarshal(response.Body, &session))
	return session.Token
}
