package accounts

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	sweepInterval = 10 * time.Second
	sweepBatch    = 1000
	sweepPause    = 100 * time.Millisecond // between batches, so that a backlog does not crowd out requests
)

// Sweep deletes expired sessions until ctx ends. They are refused whether or not it has.
func (s *Service) Sweep(ctx context.Context) {
	for pause(ctx, sweepInterval) {
		if err := s.deleteExpired(ctx); err != nil && ctx.Err() == nil {
			slog.WarnContext(ctx, "cannot delete expired sessions", "error", err)
		}
	}
}

// deleteExpired starts each batch where the last one ended, because deleted rows stay in the index until a vacuum.
func (s *Service) deleteExpired(ctx context.Context) error {
	for from := (time.Time{}); ; {
		deleted, last, err := s.deleteBatch(ctx, from)
		if err != nil || deleted < sweepBatch || !pause(ctx, sweepPause) {
			return err
		}
		from = last
	}
}

// deleteBatch reads only the rows that it deletes. It walks the index of expiry times, and deletes by the
// rows' addresses: with "token_hash IN (...)" PostgreSQL may read the whole table to join it.
func (s *Service) deleteBatch(ctx context.Context, from time.Time) (deleted int, last time.Time, err error) {
	ctx, cancel := context.WithTimeout(ctx, sweepInterval)
	defer cancel()
	err = s.byIndex(ctx, func(ctx context.Context, tx pgx.Tx) error {
		// If the statistics say that few have expired, it would read them all and sort them.
		if _, err := tx.Exec(ctx, `SET LOCAL enable_sort = off`); err != nil {
			return err
		}
		return tx.QueryRow(ctx, `WITH deleted AS (
				DELETE FROM sessions WHERE ctid = ANY (ARRAY(
					SELECT ctid FROM sessions WHERE expires_at BETWEEN $1 AND now()
					ORDER BY expires_at LIMIT $2 FOR UPDATE SKIP LOCKED))
				RETURNING expires_at)
			SELECT count(*), coalesce(max(expires_at), $1) FROM deleted`, from, sweepBatch).Scan(&deleted, &last)
	})
	return deleted, last, err
}

// pause waits for d, and is false if ctx ends first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
