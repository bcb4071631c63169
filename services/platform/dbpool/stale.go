package dbpool

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"headroom/services/platform/gate"
)

// When a column's type changes, PostgreSQL refuses each prepared statement that returns it. pgx then
// forgets that statement, but leaves it to its caller to try again.

// maxRuns allows for a transaction with several such statements, since each run finds only one.
const maxRuns = 10

// rerunIfStale runs fn again if a stale statement stopped it and it left nothing written: it is a
// transaction, or that statement was its first.
func rerunIfStale(ctx context.Context, conn *pgx.Conn, rollsBack bool, fn func(context.Context, *pgx.Conn) error) error {
	begun := statementsBegun(conn)
	for run := 1; ; run++ {
		before := *begun
		err := fn(ctx, conn)
		if err == nil || !isStale(err) || run == maxRuns || !rollsBack && *begun != before+1 {
			return err
		}
	}
}

// isStale goes by the routine, because the SQLSTATE is shared with other errors and the message is translated.
func isStale(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	_, handled := errors.AsType[*gate.Rejection](err)
	return ok && !handled && refusal.Code == "0A000" && refusal.Routine == "RevalidateCachedQuery"
}

const begunKey = "begun"

// statementsBegun returns the connection's count of statements and batches, which the tracer keeps.
func statementsBegun(conn *pgx.Conn) *int {
	data := conn.PgConn().CustomData()
	count, ok := data[begunKey].(*int)
	if !ok {
		count = new(int)
		data[begunKey] = count
	}
	return count
}
