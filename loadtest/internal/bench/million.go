package bench

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"headroom/loadtest/internal/audit"
	"headroom/loadtest/internal/stack"
)

// fewOrders is what the new database has to be read.
const fewOrders = 1000

// The orders belong to the user of the only session. Their keys are random, as clients' are.
const insertOrders = `WITH placed AS (
		INSERT INTO orders (user_id, status, total_cents, idempotency_key, reconcile_at)
		SELECT (SELECT user_id FROM sessions), $1, 299, gen_random_uuid(), CASE WHEN $1 = 'pending' THEN now() END
		FROM generate_series(1, $2::int) RETURNING id)
	INSERT INTO order_items (order_id, sku, quantity, price_cents) SELECT id, 'SKU-' || 1 + id % 1000, 1, 299 FROM placed`

// orderWork is the three kinds of work on a stack that has some orders stored.
type orderWork struct{ read, checkout, reconcile turn }

func (b *bench) million(ctx context.Context) error {
	large, err := b.withOrders(ctx, b.Orders)
	if err != nil {
		return err
	}
	small, err := b.withOrders(ctx, fewOrders)
	if err != nil {
		return err
	}
	with := func(what string) string {
		return fmt.Sprintf("%s with %d orders stored, against a new database", what, b.Orders)
	}
	return errors.Join(
		b.compare(ctx, with("reads of any order"), 0.8, b.Rounds, large.read, small.read),
		b.compare(ctx, with("checkout"), 0.8, b.Rounds, large.checkout, small.checkout),
		b.compare(ctx, with("the reconciler"), 0.8, (b.Rounds+3)/4, large.reconcile, small.reconcile))
}

func (b *bench) withOrders(ctx context.Context, orders int) (orderWork, error) {
	// With no latency at payment, the database is what limits each kind of work. A turn of wrk begins
	// while the last one's checkouts still hold permits, so there are more.
	s, err := b.stack(ctx, b.collector, map[string]string{"payment.latency": "0s", "order.reconcile.interval": "20ms", "order.payment.permits": "80"})
	if err != nil {
		return orderWork{}, err
	}
	tokens, err := s.MintSessions(ctx, 1)
	if err != nil {
		return orderWork{}, err
	}
	// Autovacuum would long since have been round a database that grew by itself.
	err = errors.Join(execute(ctx, s, insertOrders, "paid", orders), execute(ctx, s, "VACUUM ANALYZE"), execute(ctx, s, "CHECKPOINT"))
	url := s.Services["order"].URL
	return orderWork{
		read:     b.wrk(url, "read", "101", strconv.Itoa(100+orders), tokens[0]),
		checkout: b.wrk(url, "checkout", tokens[0]),
		reconcile: func(ctx context.Context) (float64, error) {
			ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
			defer cancel()
			if err := errors.Join(audit.Settle(ctx, s), execute(ctx, s, insertOrders, "pending", b.Overdue)); err != nil {
				return 0, err
			}
			began := time.Now()
			err := audit.Settle(ctx, s)
			return float64(b.Overdue) / time.Since(began).Seconds(), err
		},
	}, err
}

func execute(ctx context.Context, s *stack.Stack, sql string, args ...any) error {
	return s.WithDatabase(ctx, func(conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sql, args...)
		return err
	})
}
