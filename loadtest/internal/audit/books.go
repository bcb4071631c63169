package audit

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"
)

type order struct {
	ID         int64
	Status     string
	TotalCents int64
	ItemsCents int64
	// Overdue is how long ago the reconciler should have taken the order up. Each
	// attempt moves that time on, so after the first it is the order's age.
	Overdue time.Duration
	Age     time.Duration
}

type product struct {
	SKU      string
	Stock    int64
	Reserved int64
	Received int64
}

const ordersQuery = `
SELECT o.id, o.status, o.total_cents, coalesce(i.cents, 0),
       now() - coalesce(CASE WHEN o.reconcile_attempts = 0 THEN o.reconcile_at END, o.created_at), now() - o.created_at
FROM orders o
LEFT JOIN (SELECT order_id, sum(quantity::bigint * price_cents)::bigint AS cents FROM order_items GROUP BY order_id) i
       ON i.order_id = o.id
ORDER BY o.id`

const productsQuery = `
SELECT p.sku, p.stock, coalesce(r.quantity, 0), p.received
FROM products p
LEFT JOIN (SELECT i.sku, sum(i.quantity)::bigint AS quantity
           FROM order_items i JOIN orders o ON o.id = i.order_id
           WHERE o.status IN ('paid', 'pending') GROUP BY i.sku) r USING (sku)
ORDER BY p.sku`

func readOrders(ctx context.Context, conn *pgx.Conn) iter.Seq2[order, error] {
	return read[order](ctx, conn, "orders", ordersQuery)
}

func readProducts(ctx context.Context, conn *pgx.Conn) iter.Seq2[product, error] {
	return read[product](ctx, conn, "products", productsQuery)
}

// read yields the rows of one snapshot as they arrive. An error comes last.
func read[T any](ctx context.Context, conn *pgx.Conn, what, query string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		rows, _ := conn.Query(ctx, query) // rows.Err returns the error
		defer rows.Close()
		var row T
		var err error
		for err == nil && rows.Next() {
			if row, err = pgx.RowToStructByPos[T](rows); err == nil && !yield(row, nil) {
				return
			}
		}
		if err := cmp.Or(err, rows.Err()); err != nil {
			yield(row, fmt.Errorf("read the %s: %w", what, err))
		}
	}
}
