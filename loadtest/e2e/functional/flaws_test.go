package functional

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/audit"
	"headroom/loadtest/internal/catalog"
)

func exhaustsPoolOfOne(t *testing.T, s fixture) {
	s.set(settings{"order.pool.size": "1", "order.pool.acquire_timeout": "1s", "order.pool.leak_threshold": "100ms"})
	assert.Equal(t, "db", s.problem(http.StatusServiceUnavailable, s.checkout(some(1, s.newSKU()))).Resource)
	leaks, err := s.Get(t.Context(), "order", "/debug/leaks")
	require.NoError(t, err)
	assert.True(t, json.Valid(leaks))
	assert.Contains(t, string(leaks), "checkout_second_connection.go:")
}

// lostReplyLosesMoney comes last, for it leaves the books wrong.
func lostReplyLosesMoney(t *testing.T, s fixture, mode string) {
	s.set(settings{"payment.lose_reply_rate": "1", "order.reconcile.enabled": "false"})
	status := map[string]int{"cancel_unknown": http.StatusConflict, "retry_unkeyed": http.StatusAccepted}[mode]
	s.expect(status, s.checkout(some(1, s.newSKU())))
	report, err := audit.Run(t.Context(), s.Stack)
	require.NoError(t, err)
	assert.Equal(t, 1, report.ViolationCount)
	assert.Equal(t, mode == "cancel_unknown", report.Unmatched == 1)
	assert.Equal(t, mode == "retry_unkeyed", report.ChargedTwice == 1)
}

func TestEveryOtherVariantGivesTheSameAnswers(t *testing.T) {
	t.Parallel()
	s := openShop(t, nil)
	for _, d := range catalog.Declarations() {
		if d.Name != "order.sessions.mode" && d.Name != "order.handoff.mode" && d.Name != "order.receipt.mode" {
			continue
		}
		for _, choice := range slices.Backward(d.Choices) { // ends on the default
			s.set(settings{d.Name: choice, "order.sessions.ttl": "0s"})
			name := d.Name + "=" + choice + ": "
			s.run(name+"checkout", paidOrder)
			s.run(name+"ownership", ownership)
			s.run(name+"summary", summaryOfOwnOrder)
			s.run(name+"receipt", receiptOfSample)
		}
	}
}

func receiptOfSample(t *testing.T, s fixture) {
	type receipt struct {
		Order  json.RawMessage
		Digest string
	}
	got := decode[receipt](s, http.StatusOK, s.send(s.call("order", http.MethodGet, "/api/orders/7/receipt", "")))
	assert.JSONEq(t, string(s.send(s.read(7)).Body), string(got.Order))
	assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256(got.Order)), got.Digest)
}
