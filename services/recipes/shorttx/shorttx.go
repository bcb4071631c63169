// Package shorttx calls a remote service between two short transactions, and holds no
// connection or row lock while it waits. Its tables are in schema.sql.
//
// Do not use it unless the provider charges a key only once and repeats its answer, and a job
// of yours calls Checkout again for orders that stay pending, before the provider forgets the key.
package shorttx

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// reserveSQL takes stock only for an order that is new.
	reserveSQL = `
		WITH created AS (
			INSERT INTO orders (id, sku, status) VALUES ($1, $2, 'pending')
			ON CONFLICT (id) DO NOTHING RETURNING sku)
		UPDATE stock SET units = units - 1 WHERE sku IN (SELECT sku FROM created)`

	// settleSQL changes only an order that is still pending, and gives back the stock of a declined one.
	// The subquery keeps the planner off the index of pending orders, which it would read whole.
	settleSQL = `
		WITH settled AS (
			UPDATE orders SET status = CASE WHEN $2 THEN 'paid' ELSE 'declined' END
			WHERE id = $1 AND status = (SELECT 'pending') RETURNING sku, status)
		UPDATE stock SET units = units + 1
		WHERE sku IN (SELECT sku FROM settled WHERE status = 'declined')`
)

// Charge needs a timeout of its own. An error means that we do not know whether the customer paid.
type Charge func(ctx context.Context, idempotencyKey string) (approved bool, err error)

// Checkout returns "paid" or "declined". After an error the customer may have paid: call again
// with the same id. Once begun it outlives a caller who leaves, since a cancelled charge has no
// known outcome, and a cancelled query or rollback destroys its connection.
func Checkout(ctx context.Context, db *pgxpool.Pool, id, sku string, charge Charge) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	ctx = context.WithoutCancel(ctx)

	status, err := step(ctx, db, reserveSQL, id, sku)
	if err != nil || status != "pending" {
		return status, err
	}

	approved, err := charge(ctx, id) // No connection is held.
	if err != nil {
		return "", err // Not declined: the order stays pending, with its stock, until we know.
	}

	return step(ctx, db, settleSQL, id, approved)
}

// step is one transaction, and returns the order's status.
func step(ctx context.Context, db *pgxpool.Pool, sql, id string, arg any) (status string, err error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	err = pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, sql, id, arg); err != nil {
			return err
		}
		return tx.QueryRow(ctx, `SELECT status FROM orders WHERE id = $1`, id).Scan(&status)
	})
	if err != nil {
		return "", err
	}
	return status, nil
}
