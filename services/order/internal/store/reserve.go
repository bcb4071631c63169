package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// newID is the time in milliseconds, and then three digits that tell the orders of one millisecond apart.
// A sequence alone goes back after a crash, a failover or a restore, and an address that a client holds
// would then show another order. It stays below 2^53, which JavaScript reads exactly, until the year 2255.
const newID = `floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint * 1000 + nextval(pg_get_serial_sequence('orders', 'id')) % 1000`

// Reserve writes a pending order and takes its stock. If the request repeats an earlier one, it
// writes nothing and returns that order, with fresh false.
//
// The order is the request's to finish until the deadline of ctx or the end of its charge, whichever is
// later, and the reconciler's after that.
func Reserve(ctx context.Context, tx pgx.Tx, r Request) (order Order, fresh bool, err error) {
	if order, err = Price(ctx, tx, r); err != nil {
		return Order{}, false, err
	}
	return ReservePriced(ctx, tx, r, order)
}

// ReservePriced is Reserve for an order that Price has made.
func ReservePriced(ctx context.Context, tx pgx.Tx, r Request, order Order) (_ Order, fresh bool, err error) {
	owned := r.ChargeTimeout
	if deadline, ok := ctx.Deadline(); ok {
		owned = max(owned, time.Until(deadline))
	}
	// A concurrent request with the same key waits here for our transaction to end.
	err = tx.QueryRow(ctx, `INSERT INTO orders (id, user_id, status, total_cents, idempotency_key, reconcile_at)
		SELECT `+newID+`, $1::bigint, 'pending', $3::bigint, nullif($4, ''), now() + $5::interval
		WHERE NOT EXISTS (`+idByKey+`)
		ON CONFLICT (user_id, idempotency_key) WHERE idempotency_key IS NOT NULL DO NOTHING
		RETURNING id, charge_key`, r.UserID, r.spellings, order.TotalCents, r.Key, owned).Scan(&order.ID, &order.ChargeKey)
	if errors.Is(err, pgx.ErrNoRows) {
		order, err = FindRepeat(ctx, tx, r)
		return order, false, err
	}
	if err != nil {
		return Order{}, false, fmt.Errorf("insert an order: %w", err)
	}
	if err := takeStock(ctx, tx, order); err != nil {
		return Order{}, false, err
	}
	return order, true, nil
}

// Price returns the order that a request would make at today's prices. It writes nothing.
func Price(ctx context.Context, q Querier, r Request) (Order, error) {
	order := Order{Status: Pending}
	var batch pgx.Batch
	for _, line := range r.lines {
		batch.Queue(`SELECT price_cents FROM products WHERE sku = $1`, line.SKU).QueryRow(func(row pgx.Row) error {
			item := Item{Line: line}
			err := row.Scan(&item.PriceCents)
			if errors.Is(err, pgx.ErrNoRows) {
				return unknownSKU(line.SKU)
			}
			order.Items = append(order.Items, item)
			order.TotalCents += item.PriceCents * int64(item.Quantity)
			return err
		})
	}
	err := q.SendBatch(ctx, &batch).Close()
	return order, err
}

// takeStock comes last, because the locks on the products last until the commit.
func takeStock(ctx context.Context, tx pgx.Tx, order Order) error {
	var batch pgx.Batch
	for _, item := range order.Items {
		batch.Queue(`INSERT INTO order_items (order_id, sku, quantity, price_cents) VALUES ($1, $2, $3, $4)`,
			order.ID, item.SKU, item.Quantity, item.PriceCents)
		batch.Queue(`UPDATE products SET stock = stock - $2 WHERE sku = $1 AND stock >= $2`, item.SKU, item.Quantity).
			Exec(func(updated pgconn.CommandTag) error {
				if updated.RowsAffected() == 0 {
					return fmt.Errorf("%w: fewer than %d of %s are left", ErrOutOfStock, item.Quantity, item.SKU)
				}
				return nil
			})
	}
	return tx.SendBatch(ctx, &batch).Close()
}
