package audit

import "time"

// stuckAfter leaves the reconciler time to queue behind checkouts, and to try again.
const stuckAfter = time.Minute

// A judge applies the rules.
type judge struct {
	keyLifetime time.Duration
	// waited is true once the transactions that were open during the earlier reading have ended.
	waited bool
}

func (j judge) judgeOrder(report *Report, o order, charges []int64) {
	switch o.Status {
	case "paid":
		report.Paid++
		if len(charges) == 0 {
			report.violate("order %d is paid but has no charge", o.ID)
		}
	case "pending":
		report.Pending++
		if o.Age >= j.keyLifetime {
			report.violate("order %d is stuck and needs review: pending for %s, so it will not be charged again; charges in the ledger: %d",
				o.ID, o.Age.Round(time.Second), len(charges))
		} else if o.Overdue > stuckAfter {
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

func judgeCharges(report *Report, a account) {
	if len(a.charges) > 1 {
		report.ChargedTwice++
		report.violate("order %d was charged %d times", a.id, len(a.charges))
	}
	switch status := a.order.Status; {
	case !a.chargedEarlier || len(a.charges) == 0:
	case !a.exists:
		report.Unmatched++
		report.violate("%d cents were charged for order %d, which does not exist", a.charges[0], a.id)
	case status != "paid" && status != "pending":
		report.Unmatched++
		report.violate("%d cents were charged for order %d, which is %s", a.charges[0], a.id, status)
	}
}

func judgeProduct(report *Report, p product) {
	if p.Stock < 0 || p.Stock+p.Reserved != p.Received {
		report.violate("%s does not add up: %d in stock and %d in orders, of %d received", p.SKU, p.Stock, p.Reserved, p.Received)
	}
}
