package audit

import (
	"cmp"
	"errors"
	"iter"
	"math"

	"headroom/loadtest/internal/stack"
)

// errOrderMissing ends a comparison at a charge whose order an open transaction may hold.
var errOrderMissing = errors.New("a charge has no order")

// An account is all that was seen under one order's id.
type account struct {
	id             int64
	order          order
	exists         bool
	chargedEarlier bool
	charges        []int64 // the amounts in the later reading
}

// compare walks side by side through the ids in the earlier reading of the ledger, the orders, and the later reading.
func (j judge) compare(earlier iter.Seq2[int64, error], orders iter.Seq2[order, error], later iter.Seq2[stack.Charge, error]) (Report, error) {
	before := follow(earlier)
	defer before.stop()
	shop := follow(orders) // once it has a row it has its snapshot, so the next reading is the later one
	defer shop.stop()
	after := follow(later)
	defer after.stop()

	// The faults of orders are listed before those of charges.
	report, ofCharges := Report{Violations: []string{}}, Report{}
	for (shop.ok || after.ok) && cmp.Or(before.err, shop.err, after.err) == nil {
		a := account{id: math.MaxInt64}
		if after.ok {
			a.id = after.head.OrderID
		}
		if a.exists = shop.ok && shop.head.ID <= a.id; a.exists {
			a.id, a.order = shop.head.ID, shop.head
			shop.advance()
		}
		for ; before.ok && before.head <= a.id; before.advance() {
			a.chargedEarlier = before.head == a.id
		}
		for ; after.ok && after.head.OrderID == a.id; after.advance() {
			a.charges = append(a.charges, after.head.AmountCents)
		}
		if a.chargedEarlier && !a.exists && !j.waited {
			return Report{}, errOrderMissing
		}
		report.Charges += len(a.charges)
		j.judgeOrder(&report, a.order, a.charges)
		judgeCharges(&ofCharges, a)
	}
	report.ChargedTwice, report.Unmatched = ofCharges.ChargedTwice, ofCharges.Unmatched
	report.append(ofCharges)
	return report, cmp.Or(before.err, shop.err, after.err)
}

// A cursor stands at one value of a sequence, while ok is true.
type cursor[T any] struct {
	head T
	ok   bool
	err  error
	next func() (T, error, bool)
	stop func()
}

func follow[T any](values iter.Seq2[T, error]) *cursor[T] {
	c := &cursor[T]{}
	c.next, c.stop = iter.Pull2(values)
	c.advance()
	return c
}

func (c *cursor[T]) advance() {
	c.head, c.err, c.ok = c.next()
	c.ok = c.ok && c.err == nil
}
