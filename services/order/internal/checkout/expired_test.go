package checkout

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/order/internal/payment"
	"headroom/services/order/internal/store"
)

// leave lets 90 days pass over a pending order, in which the provider forgets every key. The provider
// then answers a search with the given status and body, where ID stands for the order's.
func (s *shop) leave(status int, body string) {
	s.provider.loseReplies = 1
	order := s.place("key")
	require.Equal(s.t, store.Pending, order.Status)
	require.NoError(s.t, s.checkout.DB.Use(s.t.Context(), func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, `UPDATE orders SET created_at = now() - interval '90 days' WHERE id = $1`, order.ID)
		return err
	}))
	s.provider.mu.Lock()
	defer s.provider.mu.Unlock()
	clear(s.provider.states)
	s.provider.onCharge = func() { s.t.Error("the order was charged again") }
	s.provider.search = func(w http.ResponseWriter) {
		w.WriteHeader(status)
		fmt.Fprint(w, strings.ReplaceAll(body, "ID", fmt.Sprint(order.ID)))
	}
}

const itsCharge = `{"order_id":ID,"amount_cents":299}`

func TestAnOrderPastItsKeyIsPaidIfTheProviderHasItsCharge(t *testing.T) {
	s := newShop(t)
	s.leave(http.StatusOK, `{"charges":[`+itsCharge+`]}`)
	s.reconcile(ReconcileConfig{Charges: 2})
	assert.Equal(t, store.Paid, s.place("key").Status)
	assert.Zero(t, s.provider.count("voided"))
}

func TestAnOrderPastItsKeyIsCancelledOnceItHasNoChargeAndCanGetNone(t *testing.T) {
	s := newShop(t)
	s.leave(http.StatusOK, `{"charges":[]}`)
	s.reconcile(ReconcileConfig{Charges: 2})
	s.assertBooks(books{})
	assert.Equal(t, 1, s.provider.count("voided"))
}

func TestWithoutProofAnOrderPastItsKeyStaysPendingAndIsLeftAlone(t *testing.T) {
	for name, answer := range map[string]struct {
		status int
		body   string
	}{
		"no search":      {http.StatusNotFound, `{"charges":[]}`},
		"an outage":      {http.StatusInternalServerError, ``},
		"no list":        {http.StatusOK, `{"state":"voided"}`},
		"two charges":    {http.StatusOK, `{"charges":[` + itsCharge + `,` + itsCharge + `]}`},
		"another amount": {http.StatusOK, `{"charges":[{"order_id":ID,"amount_cents":1}]}`},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			s.leave(answer.status, answer.body)
			reconciler := Reconciler{
				DB: s.checkout.DB, Payments: s.checkout.Payments, Config: ReconcileConfig{Batch: 1, Recheck: time.Hour},
				Resolve: func(context.Context, payment.Permit, store.Overdue) store.Status { return store.Cancelled },
			}
			assert.Equal(t, 1, reconciler.pass(t.Context()))
			assert.Zero(t, reconciler.pass(t.Context()), "it is not due again")
			assert.Equal(t, store.Pending, s.place("key").Status)
			s.assertBooks(books{pending: 1, taken: 1})
			assert.Zero(t, s.provider.count("voided"))
		})
	}
}

func TestRefusedSearchesOpenTheBreakerButAMissingSearchDoesNot(t *testing.T) {
	for status, opens := range map[int]bool{http.StatusForbidden: true, http.StatusNotFound: false} {
		s := newShop(t, "TEST_PAYMENT_BREAKER_MIN_CALLS=2", "TEST_PAYMENT_BREAKER_WINDOW=1m", "TEST_PAYMENT_BREAKER_DELAY=1m")
		s.provider.search = func(w http.ResponseWriter) { w.WriteHeader(status) }
		for _, key := range []string{"a", "b"} {
			ctx, permit, err := s.checkout.Payments.Admit(t.Context())
			require.NoError(t, err)
			assert.Equal(t, store.Pending, resolveExpired(ctx, permit, store.Order{ChargeKey: key}))
			permit.Release()
		}
		_, err := s.checkout.Place(t.Context(), s.request("key"))
		assert.Equal(t, opens, err != nil, "status %d: %v", status, err)
	}
}
