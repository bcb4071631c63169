package functional

import (
	"encoding/json"
	"io/fs"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services"
	"headroom/services/platform/dbpool"
)

func TestOnlyNoReleaseLosesAConnectionForEachFailedCharge(t *testing.T) {
	t.Parallel()
	const size = 3
	s := openShop(t, settings{"order.pool.size": strconv.Itoa(size), "order.reconcile.enabled": "false"})
	failCharges := func(mode string, lostEach int) {
		s.set(settings{"order.checkout.mode": mode, "payment.error_rate": "1"})
		for n := 1; n <= size; n++ {
			s.expect(http.StatusAccepted, s.checkout(some(1, s.newSKU())))
			s.until("the pool has lost just the leaked connections", func() bool { return s.inUse("order", "db") == n*lostEach })
		}
		s.set(settings{"payment.error_rate": "0"})
	}

	failCharges("split_tx", 0)
	paidOrder(t, s)

	s.set(settings{"order.pool.leak_threshold": "100ms"})
	failCharges("no_release", 1)
	s.until("the report names the line of Acquire for each", func() bool { return leaksAtAcquire(t, s) == size })
	s.set(settings{"order.pool.acquire_timeout": "10ms"})
	assert.Equal(t, "db", s.problem(http.StatusServiceUnavailable, s.read(1)).Resource, "payment is well, and the shop is not")

	s.set(settings{"order.checkout.mode": "split_tx", "order.pool.acquire_timeout": s.initial["order.pool.acquire_timeout"]})
	s.until("another mode has the connections back", func() bool { return s.inUse("order", "db") == 0 })
	paidOrder(t, s)
	s.set(settings{"order.reconcile.enabled": "true"})
	s.reconcile()
	assert.Empty(t, s.audit().Violations)
}

func leaksAtAcquire(t *testing.T, s fixture) (count int) {
	source, err := fs.ReadFile(services.Source, "order/internal/broken/checkout_no_release.go")
	require.NoError(t, err)
	before, _, found := strings.Cut(string(source), ".Acquire(")
	require.True(t, found)
	place := "checkout_no_release.go:" + strconv.Itoa(1+strings.Count(before, "\n"))

	report, err := s.Get(t.Context(), "order", "/debug/leaks")
	require.NoError(t, err)
	var leaks []dbpool.Leak
	require.NoError(t, json.Unmarshal(report, &leaks))
	for _, leak := range leaks {
		if strings.HasSuffix(leak.Stack[0], place) {
			count += leak.Count
		}
	}
	return count
}

// stopsAfterALeak would hang if order waited for the leaked connection, as pgxpool's Close does.
func stopsAfterALeak(t *testing.T, s fixture) {
	s.set(settings{"payment.lose_reply_rate": "1"})
	s.expect(http.StatusAccepted, s.checkout(some(1, s.newSKU())))
	require.Positive(t, s.inUse("order", "db"))
	s.set(settings{"payment.lose_reply_rate": "0"})
	gracefulShutdown(t, s)
}
