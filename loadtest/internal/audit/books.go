package audit

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"headroom/loadtest/internal/stack"
)

// books are the shop's own records at one instant.
type books struct {
	orders   map[int64]order
	products []product
}

type order struct {
	ID         int64
	Status     string
	TotalCents int64
	ItemsCents int64
	// Overdue is how long ago the reconciler should have taken the order up. Each
	// attempt moves that time on, so after the first it is the order's age.
	Overdue time.Duration
}

type product struct {
	SKU      string
	Stock    int64
	Reserved int64
	Received int64
}

const ordersQuery = `
SELECT o.id, o.status, o.total_cents, coalesce(i.cents, 0),
       now() - coalesce(CASE WHEN o.reconcile_attempts = 0 THEN o.reconcile_at END, o.created_at)
FROM orders o
LEFT JOIN (SELECT order_id, sum(quantity::bigint * price_cents)::bigint AS cents FROM order_items GROUP BY order_id) i
       ON i.order_id = o.id`

const productsQuery = `
SELECT p.sku, p.stock, coalesce(r.quantity, 0), p.received
FROM products p
LEFT JOIN (SELECT i.sku, sum(i.quantity)::bigint AS quantity
           FROM order_items i JOIN orders o ON o.id = i.order_id
           WHERE o.status IN ('paid', 'pending') GROUP BY i.sku) r USING (sku)
ORDER BY p.sku`

// Each query sees one snapshot, and no rule spans the two.
func readBooks(ctx context.Context, conn *pgx.Conn) (books, error) {
	orders, err := collect[order](ctx, conn, ordersQuery)
	if err != nil {
		return books{}, err
	}
	b := books{orders: make(map[int64]order, len(orders))}
	for _, o := range orders {
		b.orders[o.ID] = o
	}
	b.products, err = collect[product](ctx, conn, productsQuery)
	return b, err
}

func collect[T any](ctx context.Context, conn *pgx.Conn, query string) ([]T, error) {
	rows, err := conn.Query(ctx, query)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowToStructByPos[T])
}

func (b books) knowsAll(charges []stack.Charge) bool {
	for _, charge := range charges {
		if _, ok := b.orders[charge.OrderID]; !ok {
			return false
		}
	}
	return true
}
