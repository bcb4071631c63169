package accounts

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// planAfresh has a statement planned for the table's present size. A prepared one that was planned while
// the table was small goes on reading all of it, however it grows, until the next ANALYZE.
const planAfresh = pgx.QueryExecModeExec

// byIndex is IdempotentTx for statements that must not read a whole table. It costs a round trip, and
// unlike planAfresh it also holds for the plans that PostgreSQL keeps to check foreign keys.
func (s *Service) byIndex(ctx context.Context, fn func(context.Context, pgx.Tx) error) error {
	return s.DB.IdempotentTx(ctx, func(ctx context.Context, tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SET LOCAL enable_seqscan = off`); err != nil {
			return err
		}
		return fn(ctx, tx)
	})
}
