// Package store holds orders and stock in PostgreSQL. Its functions run on the connection or
// transaction that they are given: how long that is held is the caller's decision.
package store

import (
	"context"
	"embed"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// Migrations is the schema.
//
//go:embed migrations/*.sql
var Migrations embed.FS

// Status is where an order stands. It leaves Pending once and never changes again.
type Status string

// The statuses.
const (
	Sample    Status = "sample"
	Pending   Status = "pending"
	Paid      Status = "paid"
	Declined  Status = "declined"
	Cancelled Status = "cancelled"
)

// Order is a purchase.
type Order struct {
	ID         int64  `json:"id"`
	Status     Status `json:"status"`
	TotalCents int64  `json:"total_cents"`
	Items      []Item `json:"items"`
	ChargeKey  string `json:"-"`
}

// Item is a line of an order, at the price of the day.
type Item struct {
	Line
	PriceCents int64 `json:"price_cents"`
}

// ErrNotFound covers another user's order too, so that ids cannot be probed.
var ErrNotFound = errors.New("no such order")

// Querier is a connection or a transaction.
type Querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults
}

const selectOrder = `SELECT id, status, total_cents, sku, quantity, price_cents FROM orders JOIN order_items ON order_id = id `

// Find returns a sample or one of the user's own orders. User 0 is nobody, and owns nothing.
// No code here writes a sample, so without them no order is public.
func Find(ctx context.Context, q Querier, id, userID int64) (Order, error) {
	return findOne(ctx, q, selectOrder+`WHERE id = $1 AND (user_id = nullif($2::bigint, 0) OR status = 'sample') ORDER BY sku COLLATE "C"`, id, userID)
}

// idByKey finds the order of user $1 that has one of the spellings $2, the earliest first. It looks each
// one up by itself. Given = ANY ($2), the planner may think that a user has few orders, and read them all.
const idByKey = `SELECT id FROM unnest($2::text[]) WITH ORDINALITY AS sent (spelling, place),
	LATERAL (SELECT id FROM orders WHERE user_id = $1 AND idempotency_key = spelling LIMIT 1) AS found ORDER BY place LIMIT 1`

// FindRepeat returns the order that an earlier request with the same user and key made.
func FindRepeat(ctx context.Context, q Querier, r Request) (Order, error) {
	order, err := findOne(ctx, q, selectOrder+`WHERE id = (`+idByKey+`) ORDER BY sku COLLATE "C"`, r.UserID, r.spellings)
	if err == nil && !r.matches(order) {
		return Order{}, ErrKeyReused
	}
	return order, err
}

func findOne(ctx context.Context, q Querier, sql string, args ...any) (Order, error) {
	var order Order
	var item Item
	rows, _ := q.Query(ctx, sql, args...) // ForEachRow returns the error
	columns := []any{&order.ID, &order.Status, &order.TotalCents, &item.SKU, &item.Quantity, &item.PriceCents}
	_, err := pgx.ForEachRow(rows, columns, func() error {
		order.Items = append(order.Items, item)
		return nil
	})
	switch {
	case err != nil:
		return Order{}, fmt.Errorf("read an order: %w", err)
	case order.Items == nil:
		return Order{}, ErrNotFound
	}
	return order, nil
}
