package checkout

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/order/internal/store"
	"headroom/services/platform/gate"
)

func TestNoConnectionIsHeldDuringTheCharge(t *testing.T) {
	s := newShop(t)
	s.provider.onCharge = func() { assert.Zero(t, s.gates.Meter("db").Stats().InUse) }
	assert.Equal(t, store.Paid, s.place("").Status)
	s.assertBooks(books{paid: 1, taken: 1, charges: 1})
}

func TestADeclinedOrderGivesItsStockBack(t *testing.T) {
	s := newShop(t)
	s.provider.outcome = "declined"
	assert.Equal(t, store.Declined, s.place("").Status)
	s.assertBooks(books{})
}

func TestRepeatsOfAKeyMakeOneOrderAndOneCharge(t *testing.T) {
	s := newShop(t)
	var clients sync.WaitGroup
	ids := make([]int64, 8)
	for i := range ids {
		clients.Go(func() { ids[i] = s.place("key").ID })
	}
	clients.Wait()
	for _, id := range ids {
		assert.Equal(t, ids[0], id)
	}
	s.assertBooks(books{paid: 1, taken: 1, charges: 1})
}

func TestACheckoutThatIsShedWritesNothingAndKeepsItsKey(t *testing.T) {
	s := newShop(t, "TEST_PAYMENT_PERMITS=1")
	_, only, err := s.checkout.Payments.Admit(t.Context())
	require.NoError(t, err)

	_, err = s.checkout.Place(t.Context(), s.request("key"))
	var shed *gate.Rejection
	require.ErrorAs(t, err, &shed)
	assert.Equal(t, "payment", shed.Resource)
	s.assertBooks(books{})

	only.Release()
	assert.Equal(t, store.Paid, s.place("key").Status)
}

func TestAClientThatLeavesDuringTheChargeStillGetsItsOrder(t *testing.T) {
	s := newShop(t)
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	s.provider.onCharge = leave
	_, err := s.checkout.Place(ctx, s.request(""))
	require.NoError(t, err)
	s.assertBooks(books{paid: 1, taken: 1, charges: 1})
}

func TestTheReconcilerFinishesALostReplyWithoutASecondCharge(t *testing.T) {
	s := newShop(t)
	s.provider.loseReplies = 1
	assert.Equal(t, store.Pending, s.place("").Status)
	s.assertBooks(books{pending: 1, taken: 1, charges: 1})

	s.reconcile(ReconcileConfig{Charges: 1})
	s.assertBooks(books{paid: 1, taken: 1, charges: 1})
}

func TestAnOrderIsCancelledOnlyOnceItsKeyIsVoided(t *testing.T) {
	s := newShop(t)
	s.provider.outcome = "" // no charge gets an outcome
	assert.Equal(t, store.Pending, s.place("").Status)
	s.reconcile(ReconcileConfig{Charges: 1})
	s.assertBooks(books{pending: 1, taken: 1})

	s.reconcile(ReconcileConfig{Charges: 1})
	s.assertBooks(books{})
	assert.Equal(t, 1, s.provider.count("voided"))
}

func TestAVoidThatFindsAChargeMakesTheOrderPaid(t *testing.T) {
	s := newShop(t)
	s.provider.loseReplies = 1
	assert.Equal(t, store.Pending, s.place("").Status)
	s.reconcile(ReconcileConfig{Charges: 0})
	s.assertBooks(books{paid: 1, taken: 1, charges: 1})
}

// reconcile makes one attempt at the pending order. With no lease, it is due again at once.
func (s *shop) reconcile(c ReconcileConfig) {
	c.Batch = 1
	reconciler := Reconciler{DB: s.checkout.DB, Payments: s.checkout.Payments, Config: c}
	require.Eventually(s.t, func() bool { return reconciler.pass(s.t.Context()) == 1 }, time.Minute, time.Millisecond)
}
