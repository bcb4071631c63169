// Package locktimeout changes a table that is in use. While an ALTER TABLE waits for its lock, every
// later query of that table waits behind it. So it waits briefly, steps aside, and tries again.
//
// Do not use it for CREATE INDEX CONCURRENTLY, which cannot run in a transaction, and leaves an invalid
// index if it times out. It bounds the wait for a lock, not the time for which the lock is held: a
// statement that rewrites the table still blocks every query until it ends.
package locktimeout

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const lockNotAvailable = "55P03"

// Limits bound a change. Each attempt can hold up other queries for Wait, for each lock that it needs.
type Limits struct {
	Wait     time.Duration
	Pause    time.Duration // Make it several times Wait, so that the queue drains.
	Attempts int
}

// Run runs sql in a transaction of its own. An attempt that gets no lock in time is rolled back.
func Run(ctx context.Context, db *pgxpool.Pool, limits Limits, sql string) error {
	if limits.Wait < time.Millisecond || limits.Pause <= 0 || limits.Attempts < 1 { // To PostgreSQL, 0 is no limit.
		return fmt.Errorf("need a wait of at least 1 ms, a pause and an attempt, not %+v", limits)
	}

	for attempt := 1; ; attempt++ {
		err := runOnce(ctx, db, limits.Wait, sql)
		if !isLockTimeout(err) {
			return err
		}
		if attempt == limits.Attempts {
			return fmt.Errorf("no lock after %d attempts; look for a long transaction in pg_stat_activity: %w", attempt, err)
		}
		slog.WarnContext(ctx, "the table is in use, so the change will be tried again", "attempt", attempt)
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(limits.Pause):
		}
	}
}

func runOnce(ctx context.Context, db *pgxpool.Pool, wait time.Duration, sql string) error {
	return pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
		// LOCAL ends with the transaction, so the connection's next user does not inherit it.
		if _, err := tx.Exec(ctx, fmt.Sprintf("SET LOCAL lock_timeout = %d", wait.Milliseconds())); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, sql)
		return err
	})
}

func isLockTimeout(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code == lockNotAvailable
}
