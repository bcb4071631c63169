// Package scopedrelease borrows a connection only for the length of a function. The pool takes it
// back after a return, an error or a panic, so no path can forget it. ReportLeaks finds the code that
// still does.
//
// Do not use it to limit how long a connection is held: a slow call inside the function still keeps
// the connection. Never let the connection, the transaction or the rows leave the function.
package scopedrelease

import (
	"context"
	"errors"
	"io"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// ErrNotPending means that the order has ended already, or does not exist.
var ErrNotPending = errors.New("the order is not pending")

// MarkPaid uses BeginFunc in place of Begin, which keeps its connection until Commit or Rollback.
func MarkPaid(ctx context.Context, db *pgxpool.Pool, id int64) error {
	return pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
		updated, err := tx.Exec(ctx, "UPDATE orders SET status = 'paid' WHERE id = $1 AND status = 'pending'", id)
		if err != nil {
			return err
		}
		if updated.RowsAffected() == 0 {
			return ErrNotPending
		}
		_, err = tx.Exec(ctx, "INSERT INTO order_events (order_id, event) VALUES ($1, 'paid')", id)
		return err
	})
}

// Events uses CollectRows in place of a loop. Rows keep their connection until they are read to the end or closed.
func Events(ctx context.Context, db *pgxpool.Pool, id int64) ([]string, error) {
	rows, err := db.Query(ctx, "SELECT event FROM order_events WHERE order_id = $1", id)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// Export needs the connection itself. It uses AcquireFunc in place of Acquire and Release.
func Export(ctx context.Context, db *pgxpool.Pool, file io.Writer) error {
	return db.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		_, err := conn.Conn().PgConn().CopyTo(ctx, file, "COPY orders TO STDOUT (FORMAT csv)")
		return err
	})
}
