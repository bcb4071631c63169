package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// CountPendingFor counts the orders that have been pending for at least age.
func CountPendingFor(ctx context.Context, q Querier, age time.Duration) (int64, error) {
	rows, _ := q.Query(ctx, `SELECT count(*) FROM orders WHERE status = 'pending' AND created_at <= now() - $1::interval`, age) // CollectOneRow returns the error
	return pgx.CollectOneRow(rows, pgx.RowTo[int64])
}
