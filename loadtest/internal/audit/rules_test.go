package audit

import (
	"errors"
	"iter"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
		var orders []order
		if c.status != "" {
			orders = []order{{ID: 7, Status: c.status, TotalCents: 299, ItemsCents: 299}}
		}
		assert.ElementsMatch(t, c.want, compare(t, each(c.earlier...), each(orders...), each(c.later...)).Violations, name)
	}
}

func each[T any](values ...T) iter.Seq2[T, error] {
	return numbered(int64(len(values)), func(n int64) T { return values[n-1] })
}

func numbered[T any](last int64, value func(n int64) T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for n := range last {
			if !yield(value(n+1), nil) {
				return
			}
		}
	}
}

func compare(t *testing.T, earlier iter.Seq2[stack.Charge, error], orders iter.Seq2[order, error], later iter.Seq2[stack.Charge, error]) Report {
	spooled, err := spoolOrderIDs(earlier)
	require.NoError(t, err)
	defer spooled.close()
	report, err := judge{keyLifetime: time.Hour, waited: true}.compare(spooled.ids(), orders, later)
	require.NoError(t, err)
	return report
}

func TestViolationsAreAllCountedButNotAllListed(t *testing.T) {
	charges := numbered(70, func(n int64) stack.Charge { return stack.Charge{OrderID: 2*n - 1, AmountCents: 1} })
	report := compare(t, charges, numbered(60, func(n int64) order { return order{ID: 2 * n, Status: "paid"} }), charges)
	assert.Equal(t, 130, report.ViolationCount)
	assert.Equal(t, 70, report.Unmatched)
	require.Len(t, report.Violations, listed)
	assert.Equal(t, []string{"order 120 is paid but has no charge", "1 cents were charged for order 1, which does not exist"}, report.Violations[59:61])
}

func TestAReadingThatFailsGivesNoVerdict(t *testing.T) {
	lost := errors.New("lost")
	_, err := judge{}.compare(each[int64](), each(order{ID: 7, Status: "paid"}), func(yield func(stack.Charge, error) bool) {
		_ = yield(stack.Charge{OrderID: 7}, nil) && yield(stack.Charge{}, lost)
	})
	assert.ErrorIs(t, err, lost)
}

func TestMemoryDoesNotGrowWithTheOrders(t *testing.T) {
	const orders = 100_000
	var heaps []uint64
	charges := numbered(orders, func(n int64) stack.Charge {
		if n == 1 || n == orders {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			heaps = append(heaps, stats.HeapAlloc)
		}
		return stack.Charge{OrderID: n}
	})
	report := compare(t, charges, numbered(orders, func(n int64) order { return order{ID: n, Status: "paid"} }), charges)
	assert.Equal(t, Report{Paid: orders, Charges: orders, Violations: []string{}}, report)
	assert.Less(t, slices.Max(heaps), heaps[0]+2*orders, "under 2 bytes an order")
}
