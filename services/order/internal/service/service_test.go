package service

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/metric/noop"

	"headroom/services/order/internal/dependencies"
	"headroom/services/order/internal/store"
	"headroom/services/platform/dbpool"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
	"headroom/services/platform/outbound"
	"headroom/services/platform/testdb"
)

// A shop is the wired service, with a backlog of overdue orders and a provider that gives every call the same status.
type shop struct {
	*Service
	status, calls atomic.Int64
}

func newShop(t *testing.T, status int64, backlog string, variables ...string) *shop {
	s := &shop{}
	s.status.Store(status)
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		s.calls.Add(1)
		w.Header().Set("Retry-After", "200")
		w.WriteHeader(int(s.status.Load()))
		_, _ = io.WriteString(w, `{"state":"charged"}`)
	}))
	t.Cleanup(provider.Close)

	type config struct {
		pool         dbpool.Config
		dependencies outbound.Configs
		shop         Config
	}
	loaded, err := envconfig.Load("test", func(c *config, d envconfig.Declarer) {
		c.pool.Declare(d)
		c.dependencies = dependencies.Table.Declare(d)
		c.shop.Declare(d)
	}, append(variables, "TEST_DATABASE_URL="+testdb.URL(t), "TEST_POOL_SIZE=4", "TEST_POOL_ACQUIRE_TIMEOUT=1m",
		"TEST_PAYMENT_URL="+provider.URL, "TEST_PAYMENT_TIMEOUT=1m", "TEST_PAYMENT_BREAKER_WINDOW=1m", "TEST_PAYMENT_BREAKER_DELAY=1m"))
	require.NoError(t, err)
	c := loaded.Config

	gates, err := gate.NewRegistry(noop.NewMeterProvider())
	require.NoError(t, err)
	require.NoError(t, dbpool.Migrate(t.Context(), "order", c.pool, store.Migrations))
	testdb.Exec(t, c.pool.URL, `INSERT INTO products VALUES ('SKU-1', 299, 1000, 1000)`)
	testdb.Exec(t, c.pool.URL, `INSERT INTO orders (user_id, status, total_cents, reconcile_at)
		SELECT 1, 'pending', 299, now() FROM generate_series(1, `+backlog+`)`)
	db, err := dbpool.New("order", c.pool, gates)
	require.NoError(t, err)
	t.Cleanup(db.Close)
	clients, err := outbound.NewClients(c.dependencies, gates)
	require.NoError(t, err)
	t.Cleanup(func() { clients.Drain(context.Background()) })
	s.Service, err = New(c.shop, NewResources(c.shop, db, clients, c.dependencies, gates))
	require.NoError(t, err)
	return s
}

// reconcileUntil runs the reconciler until done.
func (s *shop) reconcileUntil(t *testing.T, done func() bool) {
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { s.Reconciler.Run(ctx) })
	defer running.Wait()
	defer stop()
	require.Eventually(t, done, 30*time.Second, 5*time.Millisecond)
}

func (s *shop) place(t *testing.T) (store.Order, error) {
	request, err := store.NewRequest(1, "", []store.Line{{SKU: "SKU-1", Quantity: 1}})
	require.NoError(t, err)
	return s.API.Checkout.Place(t.Context(), request)
}

func (s *shop) count(t *testing.T, where string) (n int) {
	assert.NoError(t, s.DB.Use(t.Context(), func(ctx context.Context, conn *pgx.Conn) error {
		return conn.QueryRow(ctx, `SELECT count(*) FROM orders WHERE `+where).Scan(&n)
	}))
	return n
}

func TestAProviderThatRefusesEverythingGetsCheckoutsShed(t *testing.T) {
	s := newShop(t, http.StatusForbidden, "1000")
	s.reconcileUntil(t, func() bool {
		_, permit, err := s.Payments.Admit(t.Context())
		if err == nil {
			permit.Release()
		}
		return err != nil
	})
	_, err := s.place(t)
	assert.Equal(t, &gate.Rejection{Resource: "payment", Reason: gate.BreakerOpen}, err)
	assert.LessOrEqual(t, s.calls.Load(), int64(32), "two batches")
	assert.Equal(t, 1000, s.count(t, "status = 'pending'"))
}

func TestAFewRefusedOrdersOrManyDeclinesShedNobody(t *testing.T) {
	for status, backlog := range map[int64]string{http.StatusForbidden: "5", http.StatusPaymentRequired: "100"} {
		s := newShop(t, status, backlog, "TEST_RECONCILE_INTERVAL=10ms", "TEST_RECONCILE_LEASE=10ms", "TEST_RECONCILE_MAX_BACKOFF=10ms")
		s.reconcileUntil(t, func() bool { return s.calls.Load() >= 60 })
		s.status.Store(http.StatusOK)
		order, err := s.place(t)
		require.NoError(t, err)
		assert.Equal(t, store.Paid, order.Status)
	}
}

func TestAChargeThatIsToldToWaitStaysPendingForThatLong(t *testing.T) {
	s := newShop(t, http.StatusTooManyRequests, "1")
	order, err := s.place(t)
	require.NoError(t, err, "the order was written, so the client must not be told that nothing was")
	assert.Equal(t, store.Pending, order.Status)
	s.reconcileUntil(t, func() bool { return s.count(t, "status = 'pending' AND reconcile_at > now() + '150s'") == 2 })
	assert.EqualValues(t, 2, s.calls.Load())
}
