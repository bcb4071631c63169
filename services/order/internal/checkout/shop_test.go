package checkout

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/metric/noop"

	"headroom/services/order/internal/payment"
	"headroom/services/order/internal/settle"
	"headroom/services/order/internal/store"
	"headroom/services/platform/dbpool"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
	"headroom/services/platform/outbound"
	"headroom/services/platform/testdb"
)

// A shop is a checkout with a new database and a provider of its own.
type shop struct {
	t        *testing.T
	checkout SplitTx
	gates    *gate.Registry
	provider *provider
}

func newShop(t *testing.T, variables ...string) *shop {
	s := &shop{t: t, provider: &provider{outcome: "charged", states: map[string]string{}, onCharge: func() {}}}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /charges", s.provider.charge)
	routes.HandleFunc("POST /charges/{key}/void", s.provider.void)
	routes.HandleFunc("GET /charges/{reference}", s.provider.find)
	remote := httptest.NewServer(routes)
	t.Cleanup(remote.Close)

	type config struct {
		pool    dbpool.Config
		payment outbound.Config
	}
	loaded, err := envconfig.Load("test", func(c *config, d envconfig.Declarer) {
		c.pool.Declare(d)
		c.payment.Declare(d.Under("payment"), remote.URL, 40)
	}, append(variables, "TEST_DATABASE_URL="+testdb.URL(t), "TEST_POOL_SIZE=4",
		"TEST_POOL_ACQUIRE_TIMEOUT=1m", "TEST_POOL_STATEMENT_TIMEOUT=1m", "TEST_PAYMENT_TIMEOUT=1m"))
	require.NoError(t, err)
	c := loaded.Config

	s.gates, err = gate.NewRegistry(noop.NewMeterProvider())
	require.NoError(t, err)
	require.NoError(t, dbpool.Migrate(t.Context(), "order", c.pool, store.Migrations))
	testdb.Exec(t, c.pool.URL, `INSERT INTO products VALUES ('SKU-1', 299, 1000000, 1000000)`)
	db, err := dbpool.New("order", c.pool, s.gates)
	require.NoError(t, err)
	t.Cleanup(db.Close)
	client, err := outbound.New("payment", c.payment, s.gates)
	require.NoError(t, err)
	s.checkout = SplitTx{DB: db, Payments: payment.New(client, func(ctx context.Context, order store.Order, status store.Status) {
		settle.Record(ctx, db, order, status)
	})}
	return s
}

func (s *shop) request(key string) store.Request {
	request, err := store.NewRequest(1, key, []store.Line{{SKU: "SKU-1", Quantity: 1}})
	assert.NoError(s.t, err)
	return request
}

func (s *shop) place(key string) store.Order {
	order, err := s.checkout.Place(s.t.Context(), s.request(key))
	assert.NoError(s.t, err)
	return order
}

// books counts orders, the units taken from stock, and the charges that stand at the provider.
type books struct{ paid, pending, taken, charges int }

func (s *shop) assertBooks(want books) {
	s.t.Helper()
	got := books{charges: s.provider.count("charged")}
	require.NoError(s.t, s.checkout.DB.Use(s.t.Context(), func(ctx context.Context, conn *pgx.Conn) error {
		return conn.QueryRow(ctx, `SELECT count(*) FILTER (WHERE status = 'paid'), count(*) FILTER (WHERE status = 'pending'),
			(SELECT sum(received - stock)::int FROM products) FROM orders`).Scan(&got.paid, &got.pending, &got.taken)
	}))
	assert.Equal(s.t, want, got)
}

// A provider gives each key one state, for good.
type provider struct {
	mu          sync.Mutex
	states      map[string]string
	outcome     string // of a charge with a new key
	loseReplies int
	onCharge    func()
	search      func(http.ResponseWriter)
}

func (p *provider) charge(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.onCharge()
	p.answer(w, r.Header.Get("Idempotency-Key"), p.outcome)
}

func (p *provider) void(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.answer(w, r.PathValue("key"), "voided")
}

func (p *provider) find(w http.ResponseWriter, _ *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.search(w)
}

func (p *provider) answer(w http.ResponseWriter, key, state string) {
	if p.states[key] == "" {
		p.states[key] = state
	}
	if p.loseReplies > 0 {
		p.loseReplies--
		panic(http.ErrAbortHandler) // drops the connection
	}
	fmt.Fprintf(w, `{"state":%q}`, p.states[key])
}

func (p *provider) count(state string) (n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.states {
		if s == state {
			n++
		}
	}
	return n
}
