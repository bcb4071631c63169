package workshop

import (
	"context"
	"net/http"

	"headroom/loadtest/internal/shop"
)

// manyTimes is more than the slots of any exercise, so that one lost each time leaves none.
const manyTimes = 60

var checkoutRules = []Rule{
	{
		Text: "A paid order has been charged once", check: paid,
		Hint: "Follow one ordinary request through your code. It must reserve, charge once, and store the answer.",
	},
	{
		Text: "A declined payment is answered as declined", check: declined, explains: []int{http.StatusAccepted},
		Hint: "Place must wait for the provider's answer, store it, and return it.",
	},
	{
		Text: "If payment gives no answer, the order is not called paid", check: unanswered,
		Hint: "Pending means that we do not know whether the customer paid. Only the provider can say Paid.",
	},
	{
		Text: "A repeated request returns the same order", check: repeat,
		Hint: "When Reserve says that the order is not fresh, return that order unchanged.",
	},
	{
		Text: "A refused or repeated checkout gives back what it took", check: refused, explains: []int{noAnswer, http.StatusGatewayTimeout},
		Hint: "If Place takes a permit or a connection, it must release it on every return. Use defer.",
	},
	{
		Text: "No money is lost if the client disconnects during the charge", check: clientLeaves,
		Hint: "The request's context is then cancelled. Your code must still store the result of the charge.",
	},
}

var sheddingRules = []Rule{
	{
		Text: "A request that gets a 503 has written nothing", check: shedWritesNothing, explains: []int{http.StatusServiceUnavailable},
		Hint: "Take the permit before the first transaction, so that a refused request writes no order.",
	},
}

var poolRules = []Rule{
	{
		Text: "A checkout needs only one connection", check: poolOfOne, explains: []int{noAnswer, http.StatusServiceUnavailable, http.StatusGatewayTimeout},
		Hint: "Look for code that takes a second connection from the pool while the transaction is open.",
	},
	{
		Text: "A large order still has its credit checked", check: creditCheck,
		Hint: "Keep the call to checkCredit for large orders.",
	},
}

func paid(s *tester) {
	r := s.expect("a checkout with no other load", s.checkout(s.newSKU(), 2), http.StatusCreated)
	if charges := s.charges(r.ID); charges != 1 {
		s.fail("order %d was answered as paid, and the provider has %d charges for it", r.ID, charges)
	}
	if stored := s.expect("reading the order", s.client.Read(r.ID).WithToken(s.alice), http.StatusOK); stored.Status != r.Status {
		s.fail("order %d was answered as paid, and is stored as %s", r.ID, stored.Status)
	}
	s.expect("another user, reading the order,", s.client.Read(r.ID).WithToken(s.bob), http.StatusNotFound)
}

func declined(s *tester) {
	s.set(overrides{"payment.decline_rate": "1", "payment.latency": "50ms"})
	s.expect("a checkout that the provider declined", s.checkout(s.newSKU(), 1), http.StatusPaymentRequired)
}

func unanswered(s *tester) {
	s.set(overrides{"payment.error_rate": "1"})
	// Whether it may be cancelled is for the rules of recovery.
	s.expect("a checkout whose charge failed", s.checkout(s.newSKU(), 1), http.StatusAccepted, http.StatusConflict)
}

func repeat(s *tester) {
	sku := s.newSKU()
	c := s.checkout(sku, 1).WithKey(sku)
	first := s.expect("a checkout with an Idempotency-Key", c, http.StatusCreated)
	if again := s.expect("its repeat", c, http.StatusCreated); again.ID != first.ID {
		s.fail("the repeat of order %d made order %d", first.ID, again.ID)
	}
	s.expect("the same key with other items", s.checkout(sku, 2).WithKey(sku), http.StatusUnprocessableEntity)
}

func refused(s *tester) {
	sku := s.newSKU()
	s.exec(`UPDATE products SET stock = 1, received = 1 WHERE sku = $1`, sku)
	for range manyTimes {
		s.expect("a checkout for more than is in stock", s.checkout(sku, 2), http.StatusConflict)
	}
	for range manyTimes {
		s.expect("a checkout, or its repeat,", s.checkout(sku, 1).WithKey(sku), http.StatusCreated)
	}
}

func clientLeaves(s *tester) {
	s.set(overrides{"payment.latency": "400ms"})
	ctx, leave := context.WithCancel(s.ctx)
	defer leave()
	s.checkout(s.newSKU(), 1).Start(ctx)
	s.untilCalled("payment")
}

func shedWritesNothing(s *tester) {
	s.set(overrides{"payment.latency": "700ms", "payment.slots": "0"})
	var requests []shop.Request
	for range manyTimes {
		sku := s.newSKU()
		requests = append(requests, s.checkout(sku, 1).WithKey(sku))
	}
	for i, r := range s.together(requests) {
		s.require("one of a burst of checkouts", r, http.StatusCreated, http.StatusServiceUnavailable)
		if r.Status != http.StatusCreated && s.count(`SELECT count(*) FROM orders WHERE idempotency_key = $1`, requests[i].Header.Get("Idempotency-Key")) > 0 {
			s.failAt(r, "a checkout got %s, but its order is in the database", describe(r))
		}
	}
}

func poolOfOne(s *tester) {
	s.set(overrides{"order.pool.size": "1"})
	s.expect("with a pool of one, a small checkout", s.checkout("SKU-1", 1), http.StatusCreated)
	s.expect("with a pool of one, a large checkout", largeOrder(s), http.StatusCreated)
}

func creditCheck(s *tester) {
	declined(s)
	s.restore()
	s.expect("a large checkout after a declined one", largeOrder(s).WithToken(s.alice), http.StatusUnprocessableEntity)
}

// largeOrder is Bob's, whose card no rule declines.
func largeOrder(s *tester) shop.Request { return s.checkout("SKU-49", 100).WithToken(s.bob) }
