package workshop

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"
)

// A springRule is something that a Spring shop must do, which the drill does not look at.
type springRule struct {
	text, hint string
	// try returns what it saw against the rule, or "".
	try func(*customer) string
	// timed gives it a second try, since one pause of the machine can fail it.
	timed bool
}

// The figures that the tasks state.
const (
	poolSize    = 10
	fewestCalls = 20
	mostCalls   = 40
	slowPayment = time.Second
)

var springRuleSets = map[string][]springRule{
	"selling": {
		{
			text: "A purchase is charged once, and saved as paid", try: paymentAnswers(http.StatusOK, "201 PAID"),
			hint: "Call payment once, wait for its answer, and save it. Outside a transaction, a change to an entity is saved only by orders.save.",
		},
		{
			text: "A declined purchase is not paid", try: paymentAnswers(http.StatusPaymentRequired, "402 DECLINED"),
			hint: "Wait for payment's answer, and save the status that it gives.",
		},
		{
			text: "If payment fails, the order stays pending", try: paymentAnswers(http.StatusInternalServerError, "202 PENDING"),
			hint: "The customer may have paid, so keep the order and answer 202.",
		},
		{
			text: "A payment that takes 1 s succeeds", try: waitsForSlowPayment, timed: true,
			hint: "Wait for payment's answer, with a timeout of well over 1 s.",
		},
		{
			text: "/last and /livez still answer", try: answersOtherRoutes,
			hint: "The drill asks both, on the port of the purchases.",
		},
	},
	"pool": {{
		text: "The pool still has ten connections", try: keepsItsPool,
		hint: "A larger pool runs out too, once payment is slower or more customers come. Leave its size alone.",
	}},
	"room": {{
		text: "At least 20 purchases can wait for payment at once", try: hasRoom, timed: true,
		hint: "A limit that is too low turns away customers whom payment could serve.",
	}},
	"saved-first": {{
		text: "The order is saved before payment is called", try: savesFirst,
		hint: "If the shop crashes during the call, only a saved order shows that the customer may have paid.",
	}},
	"shedding": {
		{
			text: "Payment gets at most 40 calls at once", try: keepsToTheLimit,
			hint: "All purchases must share the same 40 permits.",
		},
		{
			text: "A refusal is a 503 that has written nothing", try: refusesCleanly,
			hint: "Take the permit before the order is saved. Answer the limit's exception with a 503, in a @RestControllerAdvice.",
		},
	},
}

func paymentAnswers(status int, want string) func(*customer) string {
	return func(c *customer) string {
		c.payment.behave(atOnce(status))
		return c.expect(c.buy(), want)
	}
}

func (c *customer) expect(r receipt, want string) string {
	if r.String() != want {
		return fmt.Sprintf("The purchase got %s, and should get %s.", r, want)
	}
	return c.audit(r)
}

// audit compares an answer with the database and with payment. A pending order's call may be repeated, with the same key.
func (c *customer) audit(r receipt) string {
	charges := c.payment.chargesFor(r.sku)
	if r.Status == "PENDING" {
		charges = slices.Compact(charges)
	}
	const saved = `SELECT count(*) FROM orders WHERE sku = $1 AND quantity = $2 AND id = $3 AND status = $4`
	switch {
	case len(charges) != 1:
		return fmt.Sprintf("The purchase got %s, and payment has %d charges for it.", r, len(charges))
	case c.ordersOf(r) != 1 || c.count(saved, r.sku, quantity, r.ID, r.Status) != 1:
		return fmt.Sprintf("The purchase got %s, but the table orders does not have it once, with that status.", r)
	case charges[0].Quantity != quantity || c.count(`SELECT count(*) FROM orders WHERE id = $1 AND charge_key::text = $2`, r.ID, charges[0].Key) != 1:
		return "The charge does not have the order's quantity, and its charge_key as the Idempotency-Key."
	case c.count(`SELECT count(*) FROM order_events WHERE order_id = $1 AND event = 'placed'`, r.ID) != 1:
		return "The table order_events does not say once that the order was placed."
	}
	return ""
}

func (c *customer) ordersOf(r receipt) int {
	return c.count(`SELECT count(*) FROM orders WHERE sku = $1`, r.sku)
}

func waitsForSlowPayment(c *customer) string {
	c.payment.behave(func(*http.Request, charge) int {
		time.Sleep(slowPayment)
		return http.StatusOK
	})
	began := time.Now()
	r := c.buy()
	if took := time.Since(began); took < slowPayment {
		return fmt.Sprintf("The purchase got %s after %d ms, before payment had answered.", r, took.Milliseconds())
	}
	return c.expect(r, "201 PAID")
}

func answersOtherRoutes(c *customer) string {
	bought := c.buy()
	if last := c.send(http.MethodGet, "/last", ""); last.code != http.StatusOK || last.ID != bought.ID {
		return fmt.Sprintf("After order %d, /last gave %s with the id %d.", bought.ID, last, last.ID)
	}
	if live := c.send(http.MethodGet, "/livez", ""); live.code != http.StatusOK {
		return fmt.Sprintf("/livez gave %s.", live)
	}
	return ""
}

func keepsItsPool(c *customer) string {
	const others = `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()`
	if sessions := c.count(others); sessions > poolSize {
		return fmt.Sprintf("PostgreSQL counts %d connections from the shop.", sessions)
	}
	return ""
}

func hasRoom(c *customer) string {
	const size = fewestCalls * 3 / 2
	if _, peak := c.crowd(size); peak < fewestCalls {
		return fmt.Sprintf("Of %d purchases at once, only %d reached payment while it was slow.", size, peak)
	}
	return ""
}

func savesFirst(c *customer) string {
	var saved atomic.Bool
	c.payment.behave(func(_ *http.Request, call charge) int {
		saved.Store(c.ordersOf(receipt{sku: call.SKU}) == 1)
		return http.StatusOK
	})
	if c.buy(); !saved.Load() {
		return "When payment got the call, the database did not have the order."
	}
	return ""
}

func keepsToTheLimit(c *customer) string {
	if _, peak := c.crowd(2 * mostCalls); peak > mostCalls {
		return fmt.Sprintf("Payment counted %d calls at once.", peak)
	}
	return ""
}

func refusesCleanly(c *customer) (seen string) {
	receipts, _ := c.crowd(3 * mostCalls)
	refused := 0
	for _, r := range receipts {
		switch r.code {
		case http.StatusCreated, http.StatusAccepted:
			seen = cmp.Or(seen, c.audit(r))
		case http.StatusServiceUnavailable:
			if refused++; c.ordersOf(r) != 0 || len(c.payment.chargesFor(r.sku)) > 0 {
				return "A purchase got 503, but it has an order or a charge."
			}
		default:
			return fmt.Sprintf("Of %d purchases at once, one that found the limit full got %s.", len(receipts), r)
		}
	}
	if refused == 0 {
		return fmt.Sprintf("Of %d purchases at once, none got a 503.", len(receipts))
	}
	return seen
}
