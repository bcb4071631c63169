package functional

import (
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/scrape"
)

func (s fixture) exec(sql string, args ...any) {
	s.t.Helper()
	_, err := s.db.Exec(s.t.Context(), sql, args...)
	require.NoError(s.t, err)
}

func (s fixture) count(sql string, args ...any) (n int) {
	s.t.Helper()
	require.NoError(s.t, s.db.QueryRow(s.t.Context(), sql, args...).Scan(&n))
	return n
}

// taken is how much of a product's stock is gone.
func (s fixture) taken(sku string) int {
	return s.count(`SELECT received - stock FROM products WHERE sku = $1`, sku)
}

func (s fixture) ordersOf(sku, status string) int {
	return s.count(`SELECT count(*) FROM orders JOIN order_items ON order_id = id WHERE sku = $1 AND status = $2`, sku, status)
}

// charges returns the amounts that the provider took for an order.
func (s fixture) charges(id int64) (amounts []int64) {
	s.t.Helper()
	ledger, err := s.Ledger(s.t.Context())
	require.NoError(s.t, err)
	for _, charge := range ledger {
		if charge.OrderID == id {
			amounts = append(amounts, charge.AmountCents)
		}
	}
	return amounts
}

func (s fixture) allCharges() int {
	s.t.Helper()
	ledger, err := s.Ledger(s.t.Context())
	require.NoError(s.t, err)
	return len(ledger)
}

// A state counts all that a request can write.
type state struct{ orders, items, stock, sessions, charges int }

func (s fixture) state() state {
	return state{
		orders:   s.count(`SELECT count(*) FROM orders`),
		items:    s.count(`SELECT count(*) FROM order_items`),
		stock:    s.count(`SELECT sum(stock)::bigint FROM products`),
		sessions: s.count(`SELECT count(*) FROM sessions WHERE expires_at > now()`),
		charges:  s.allCharges(),
	}
}

// inUse is the number of slots of a gate that are held.
func (s fixture) inUse(service, gate string) int {
	s.t.Helper()
	held, found := s.scrape(service).Lookup("headroom_gate_in_use", "resource", gate)
	require.True(s.t, found, "%s does not report %s", service, gate)
	return int(held)
}

func (s fixture) scrape(service string) scrape.Metrics {
	s.t.Helper()
	metrics, err := scrape.Read(s.t.Context(), s.Stack, service)
	require.NoError(s.t, err)
	return metrics
}
