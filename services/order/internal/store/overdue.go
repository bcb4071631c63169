package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Overdue is a pending order, without its items, that its request did not finish.
type Overdue struct {
	Order
	// Attempt counts the claims of this order, from 1.
	Attempt int
	// Age is the time since the order was made, by the database's clock.
	Age time.Duration
}

// CountOverdue counts the orders that ClaimOverdue would return. It writes nothing.
func CountOverdue(ctx context.Context, q Querier, limit int) (int, error) {
	rows, _ := q.Query(ctx, `SELECT count(*) FROM (SELECT FROM orders WHERE status = 'pending' AND reconcile_at <= now()
		ORDER BY reconcile_at LIMIT $1) AS due`, limit) // CollectOneRow returns the error
	return pgx.CollectOneRow(rows, pgx.RowTo[int])
}

// ClaimOverdue returns up to limit overdue orders, oldest first, and hides them from other callers
// for the lease. It is a lease and not a row lock so that no connection is held while they are worked on.
func ClaimOverdue(ctx context.Context, q Querier, limit int, lease time.Duration) ([]Overdue, error) {
	rows, _ := q.Query(ctx, `UPDATE orders SET reconcile_at = now() + $2::interval, reconcile_attempts = reconcile_attempts + 1
		WHERE id = ANY (ARRAY(SELECT id FROM orders WHERE status = 'pending' AND reconcile_at <= now()
		                      ORDER BY reconcile_at LIMIT $1 FOR NO KEY UPDATE SKIP LOCKED))
		RETURNING id, status, total_cents, charge_key, reconcile_attempts, now() - created_at`, limit, lease) // CollectRows returns the error
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (o Overdue, err error) {
		err = row.Scan(&o.ID, &o.Status, &o.TotalCents, &o.ChargeKey, &o.Attempt, &o.Age)
		return o, err
	})
}

// Postpone hides an order from ClaimOverdue for the delay.
func Postpone(ctx context.Context, conn *pgx.Conn, id int64, delay time.Duration) error {
	_, err := conn.Exec(ctx, `UPDATE orders SET reconcile_at = now() + $2::interval WHERE id = $1 AND `+stillPending, id, delay)
	return err
}

// OldestPending returns the age of the oldest pending order, or 0 if there is none.
func OldestPending(ctx context.Context, q Querier) (time.Duration, error) {
	rows, _ := q.Query(ctx, `SELECT coalesce(now() - min(created_at), '0') FROM orders WHERE status = 'pending'`) // CollectOneRow returns the error
	return pgx.CollectOneRow(rows, pgx.RowTo[time.Duration])
}
