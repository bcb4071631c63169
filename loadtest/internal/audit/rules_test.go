package audit

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"headroom/loadtest/internal/stack"
)

func TestRulesAllowExactlyWhatARaceCanExplain(t *testing.T) {
	once := []stack.Charge{{OrderID: 7, AmountCents: 299}}
	twice := []stack.Charge{once[0], once[0]}
	for name, c := range map[string]struct {
		earlier []stack.Charge
		status  string
		later   []stack.Charge
		want    []string
	}{
		"paid long ago":               {once, "paid", once, nil},
		"paid during the audit":       {nil, "paid", once, nil},
		"placed during the audit":     {nil, "", once, nil},
		"charged, not yet recorded":   {once, "pending", once, nil},
		"voided during the audit":     {once, "cancelled", nil, nil},
		"charged twice":               {once, "paid", twice, []string{"order 7 was charged 2 times"}},
		"paid, and then voided":       {once, "paid", nil, []string{"order 7 is paid but has no charge"}},
		"cancelled, and still billed": {once, "cancelled", once, []string{"299 cents were charged for order 7, which is cancelled"}},
		"billed for nothing":          {once, "", once, []string{"299 cents were charged for order 7, which does not exist"}},
	} {
		shop := books{orders: map[int64]order{}}
		if c.status != "" {
			shop.orders[7] = order{ID: 7, Status: c.status, TotalCents: 299, ItemsCents: 299}
		}
		assert.ElementsMatch(t, c.want, judge(c.earlier, shop, c.later).Violations, name)
	}
}

func TestViolationsAreAllCountedButNotAllListed(t *testing.T) {
	shop := books{orders: map[int64]order{}}
	for id := range int64(250) {
		shop.orders[id] = order{ID: id, Status: "paid"}
	}
	report := judge(nil, shop, nil)
	assert.Equal(t, 250, report.ViolationCount)
	assert.Len(t, report.Violations, listed)
}
