package functional

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/shop"
)

func TestOrdersThatOutliveTheirKeys(t *testing.T) {
	t.Parallel()
	s := openShop(t, settings{"payment.key_lifetime": "1ms"})

	s.run("each ends as the provider's charges say, and none is charged again", func(t *testing.T, s fixture) {
		charged, uncharged := s.leftFor90Days("payment.lose_reply_rate"), s.leftFor90Days("payment.error_rate")
		s.exec(`UPDATE orders SET reconcile_at = now() WHERE status = 'pending'`)
		s.until("both have ended", func() bool { return s.count(`SELECT count(*) FROM orders WHERE status = 'pending'`) == 0 })
		assert.Len(t, s.charges(s.order(http.StatusCreated, charged).ID), 1)
		assert.Empty(t, s.charges(s.order(http.StatusConflict, uncharged).ID))
	})

	s.run("without proof a person is told, and ends them as the docs say", func(t *testing.T, s fixture) {
		charged, uncharged := s.leftFor90Days("payment.lose_reply_rate"), s.leftFor90Days("payment.error_rate")
		s.set(settings{"payment.refuse_rate": "1"})
		s.reconcile() // does not wait for them
		s.until("each was tried once, and put off", func() bool {
			return s.count(`SELECT count(*) FROM orders WHERE reconcile_attempts = 1 AND reconcile_at > now() + interval '9 minutes'`) == 2
		})
		paid, unpaid := s.order(http.StatusAccepted, charged), s.order(http.StatusAccepted, uncharged)
		s.untilNeedingReview(2, "89h")
		violations := s.audit().Violations
		require.Len(t, violations, 2)
		assert.Regexp(t, fmt.Sprintf(`^order %d .*needs review.*ledger: 1$`, paid.ID), violations[0])
		assert.Regexp(t, fmt.Sprintf(`^order %d .*needs review.*ledger: 0$`, unpaid.ID), violations[1])

		for range 2 { // a second time does nothing
			s.endByHand(paid.ID, "paid")
			s.endByHand(unpaid.ID, "cancelled")
		}
		s.order(http.StatusCreated, charged)
		s.order(http.StatusConflict, uncharged)
		s.untilNeedingReview(0, "88h")
	})
}

// leftFor90Days returns a checkout that a fault of payment's has left pending.
func (s fixture) leftFor90Days(fault string) shop.Request {
	sku := s.newSKU()
	checkout := s.checkout(some(2, sku)).WithKey(sku)
	s.set(settings{fault: "1"})
	pending := s.order(http.StatusAccepted, checkout)
	s.set(settings{fault: "0"})
	s.exec(`UPDATE orders SET created_at = now() - interval '90 days' WHERE id = $1`, pending.ID)
	return checkout
}

// untilNeedingReview sets a new lifetime, which has the orders counted at once. The reconciler is off, to show that the metric stays.
func (s fixture) untilNeedingReview(want float64, lifetime string) {
	s.set(settings{"order.reconcile.key_lifetime": lifetime, "order.reconcile.enabled": "false"})
	s.until(fmt.Sprint(want, " orders need review"), func() bool {
		count, reported := s.scrape("order").Lookup("headroom_orders_needing_review")
		require.True(s.t, reported)
		return count == want
	})
}

func (s fixture) endByHand(id int64, outcome string) {
	page, err := os.ReadFile("../../../docs/architecture.md")
	require.NoError(s.t, err)
	sql := regexp.MustCompile(`(?s)DO \$\$.*?\$\$;`).Find(page)
	require.NotEmpty(s.t, sql)
	s.exec(strings.NewReplacer("ORDER_ID", fmt.Sprint(id), "OUTCOME", outcome).Replace(string(sql)))
}
