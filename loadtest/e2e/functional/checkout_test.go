package functional

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/shop"
)

// A broken mode is slow under load, but must be as correct as the fixed one in all but its one flaw.
// The tests that meet that flaw are replaced by one that pins it.
func TestEveryCheckoutMode(t *testing.T) {
	t.Parallel()
	for _, mode := range checkoutModes(t) {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			s := openShop(t, settings{"order.checkout.mode": mode})
			s.run("a paid order is charged once and can be read", paidOrder)
			s.run("the total is the sum of the merged lines", totals)
			s.run("a declined order returns its stock", declinedOrder)
			s.run("too little of one product reserves none of the others", outOfStock)
			s.run("the last item is sold once", lastItem)
			s.run("another user's order looks like none at all", ownership)
			s.run("samples are public", samples)
			s.run("a summary has the order and all three answers", summaryOfOwnOrder)

			s.run("a repeat returns the same order", repeatedKey)
			s.run("a key cannot be used for other items", keyWithOtherItems)
			s.run("a key belongs to one user", keysPerUser)
			s.run("a key sent concurrently makes one order", concurrentKey)
			s.run("a repeat is answered while payment's bulkhead is full", repeatWhileFull)

			s.run("a request shed by payment writes nothing and keeps its key", shedByPayment)
			s.run("a client that leaves during the charge still has its order paid", clientLeaves)
			s.run("items in opposite orders do not deadlock", oppositeOrders)

			s.run("SIGTERM finishes an accepted checkout", gracefulShutdown)
			s.run("an unknown SKU writes nothing", unknownSKU)
			s.run("only one_tx holds connections while payment is slow", func(t *testing.T, s fixture) {
				assert.Equal(t, mode == "one_tx", idleTransactions(t, s) > 0)
			})

			if mode == "second_connection" {
				s.run("one checkout exhausts a pool of one", exhaustsPoolOfOne)
			} else {
				s.run("a request shed by the pool writes nothing and keeps its key", shedByPool)
				s.run("patches under load lose no request", patchesUnderLoad)
			}
			if mode == "no_release" {
				s.run("SIGTERM stops a service whose pool has leaked", stopsAfterALeak)
			}
			if mode == "cancel_unknown" || mode == "retry_unkeyed" {
				lostReplyLosesMoney(t, s, mode)
				return
			}
			s.run("a lost reply is pending, then paid with one charge", lostReply)
			s.run("an order is cancelled only after a void, which stops a queued charge", cancelAfterVoid)
			s.run("a void that comes after the charge leaves the order paid", voidAfterCharge)
		})
	}
}

func paidOrder(t *testing.T, s fixture) {
	sku := s.newSKU()
	r := s.send(s.checkout(some(2, sku)))
	paid := decode[shop.Order](s, http.StatusCreated, r)

	assert.Equal(t, fmt.Sprintf("/api/orders/%d", paid.ID), r.Header.Get("Location"))
	assert.Equal(t, []int64{paid.TotalCents}, s.charges(paid.ID))
	assert.Equal(t, 2, s.taken(sku))
	assert.Equal(t, paid, s.order(http.StatusOK, s.read(paid.ID).WithToken(s.alice)))
	assert.NotEqual(t, paid.ID, s.order(http.StatusCreated, s.checkout(some(2, sku))).ID, "without a key each request is a new order")
}

func totals(t *testing.T, s fixture) {
	paid := s.order(http.StatusCreated, s.checkout(some(1, "SKU-9"), some(100, "SKU-49"), some(3, "SKU-50"), some(2, "SKU-9")))

	assert.Equal(t, []shop.Item{{SKU: "SKU-49", Quantity: 100, PriceCents: 5099}, {SKU: "SKU-50", Quantity: 3, PriceCents: 199}, {SKU: "SKU-9", Quantity: 3, PriceCents: 1099}}, paid.Items)
	assert.EqualValues(t, 100*5099+3*199+3*1099, paid.TotalCents)
	assert.Equal(t, paid, s.order(http.StatusOK, s.read(paid.ID).WithToken(s.alice)))
}

func declinedOrder(t *testing.T, s fixture) {
	first, second := s.newSKU(), s.newSKU()
	checkout := s.checkout(some(3, first), some(4, second)).WithKey(first)
	s.set(settings{"payment.decline_rate": "1"})
	declined := s.order(http.StatusPaymentRequired, checkout)

	assert.Zero(t, s.taken(first))
	assert.Zero(t, s.taken(second))
	s.set(settings{"payment.decline_rate": "0"})
	assert.Equal(t, declined, s.order(http.StatusPaymentRequired, checkout), "a repeat is not a second try")
	assert.Empty(t, s.charges(declined.ID))
}

func outOfStock(t *testing.T, s fixture) {
	plenty, scarce := s.newSKU(), s.newSKU()
	s.exec(`UPDATE products SET stock = 2, received = 2 WHERE sku = $1`, scarce)
	before := s.state()

	refusal := s.problem(http.StatusConflict, s.checkout(some(1, plenty), some(3, scarce)).WithKey(scarce))
	assert.Equal(t, "out of stock: fewer than 3 of "+scarce+" are left", refusal.Detail)
	assert.Equal(t, before, s.state())
	s.expect(http.StatusCreated, s.checkout(some(2, scarce)).WithKey(scarce))
	s.expect(http.StatusCreated, s.checkout(some(2, scarce)).WithKey(scarce)) // a repeat needs no stock
}

func lastItem(t *testing.T, s fixture) {
	const buyers = 5
	sku := s.newSKU()
	s.exec(`UPDATE products SET stock = 1, received = 1 WHERE sku = $1`, sku)

	statuses := map[int]int{}
	for _, r := range s.race(buyers, []string{sku}, s.checkout(some(1, sku))) {
		require.NoError(t, r.Err)
		statuses[r.Status]++
	}
	assert.Equal(t, map[int]int{http.StatusCreated: 1, http.StatusConflict: buyers - 1}, statuses)
}

func ownership(t *testing.T, s fixture) {
	id := s.order(http.StatusCreated, s.checkout(some(1, s.newSKU()))).ID
	missing := s.problem(http.StatusNotFound, s.read(id+1).WithToken(s.alice))

	for _, c := range []shop.Request{s.read(id), s.read(id).WithToken(s.bob), s.summary(id), s.summary(id).WithToken(s.bob)} {
		assert.Equal(t, missing, s.problem(http.StatusNotFound, c))
	}
}

func samples(t *testing.T, s fixture) {
	first := shop.Order{ID: 1, Status: "sample", TotalCents: 299, Items: []shop.Item{{SKU: "SKU-1", Quantity: 1, PriceCents: 299}}}
	assert.Equal(t, first, s.order(http.StatusOK, s.read(1)))
	assert.Equal(t, first, s.order(http.StatusOK, s.read(1).WithToken(s.bob)))
	assert.Equal(t, "sample", s.order(http.StatusOK, s.read(100)).Status)
	s.expect(http.StatusOK, s.summary(100))
}

func summaryOfOwnOrder(t *testing.T, s fixture) {
	paid := s.order(http.StatusCreated, s.checkout(some(1, s.newSKU())))
	about := shop.Part{OrderID: paid.ID}
	want := shop.Summary{Order: paid, Inventory: about, Shipping: about, Loyalty: about}
	assert.Equal(t, want, decode[shop.Summary](s, http.StatusOK, s.send(s.summary(paid.ID).WithToken(s.alice))))
}

func unknownSKU(t *testing.T, s fixture) {
	before := s.state()
	refusal := s.problem(http.StatusUnprocessableEntity, s.checkout(some(1, "SKU-1"), some(1, "SKU-1001"), some(1, "SKU-2")))
	assert.Equal(t, `invalid order: unknown SKU "SKU-1001"`, refusal.Detail)
	assert.Equal(t, before, s.state())
}

// idleTransactions counts order's connections that are idle in a transaction while checkouts wait for
// the provider. Either every checkout has one, or the pool is untouched.
func idleTransactions(t *testing.T, s fixture) int {
	const checkouts = 4
	queue := s.holdPayment()
	var replies []<-chan shop.Response
	for range checkouts {
		replies = append(replies, s.start(s.checkout(some(1, s.newSKU()))))
	}
	queue.untilQueued(checkouts)

	idle := s.count(`SELECT count(*) FROM pg_stat_activity WHERE application_name = 'order' AND state = 'idle in transaction'`)
	assert.Contains(t, []int{0, checkouts}, idle)
	s.until("the db gate agrees with PostgreSQL", func() bool { return s.inUse("order", "db") == idle })
	assert.Equal(t, checkouts, s.inUse("order", "payment"))

	queue.release()
	for _, r := range replies {
		decode[shop.Order](s, http.StatusCreated, <-r)
	}
	return idle
}
