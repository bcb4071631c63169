package audit

import (
	"maps"
	"slices"
	"time"

	"headroom/loadtest/internal/stack"
)

// stuckAfter leaves the reconciler time to queue behind checkouts, and to try again.
const stuckAfter = time.Minute

// judge applies the rules to books that were read between two readings of the ledger.
func judge(earlier []stack.Charge, shop books, later []stack.Charge) Report {
	report := Report{Charges: len(later), Violations: []string{}}
	before, after := byOrder(earlier), byOrder(later)

	for _, id := range slices.Sorted(maps.Keys(shop.orders)) {
		judgeOrder(&report, shop.orders[id], after[id])
	}
	for _, id := range slices.Sorted(maps.Keys(after)) {
		if charges := len(after[id]); charges > 1 {
			report.ChargedTwice++
			report.violate("order %d was charged %d times", id, charges)
		}
		if len(before[id]) == 0 {
			continue
		}
		switch o, exists := shop.orders[id]; {
		case !exists:
			report.Unmatched++
			report.violate("%d cents were charged for order %d, which does not exist", after[id][0], id)
		case o.Status != "paid" && o.Status != "pending":
			report.Unmatched++
			report.violate("%d cents were charged for order %d, which is %s", after[id][0], id, o.Status)
		}
	}
	for _, p := range shop.products {
		if p.Stock < 0 || p.Stock+p.Reserved != p.Received {
			report.violate("%s does not add up: %d in stock and %d in orders, of %d received", p.SKU, p.Stock, p.Reserved, p.Received)
		}
	}
	return report
}

func judgeOrder(report *Report, o order, charges []int64) {
	switch o.Status {
	case "paid":
		report.Paid++
		if len(charges) == 0 {
			report.violate("order %d is paid but has no charge", o.ID)
		}
	case "pending":
		report.Pending++
		if o.Overdue > stuckAfter {
			report.violate("order %d is stuck: pending, and overdue by %s", o.ID, o.Overdue.Round(time.Second))
		}
	default:
		return
	}
	if o.TotalCents != o.ItemsCents {
		report.violate("order %d has a total of %d cents but its items cost %d", o.ID, o.TotalCents, o.ItemsCents)
	}
	for _, amount := range charges {
		if amount != o.TotalCents {
			report.violate("order %d has a total of %d cents but was charged %d", o.ID, o.TotalCents, amount)
		}
	}
}

func byOrder(charges []stack.Charge) map[int64][]int64 {
	amounts := map[int64][]int64{}
	for _, charge := range charges {
		amounts[charge.OrderID] = append(amounts[charge.OrderID], charge.AmountCents)
	}
	return amounts
}
