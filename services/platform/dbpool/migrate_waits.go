package dbpool

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/pressly/goose/v3/lock"
)

// waits bounds what a migration waits for. It traces the statements and wraps goose's lock, because a
// timeout on the session would outlive us behind a pooler, and would cut CREATE INDEX CONCURRENTLY short.
type waits struct {
	lock.Locker
	table  string // goose's history, and the start of the name of its lock's table
	limit  time.Duration
	giveUp context.CancelCauseFunc
}

// watch logs a wait that lasts, and gives up at the limit, unless stop is called first.
func (w *waits) watch(ctx context.Context, what string, interrupt func()) (stop func()) {
	notice := time.AfterFunc(min(time.Second, w.limit/2), func() {
		slog.WarnContext(ctx, "the start is waiting", "for", what, "at_most", w.limit.String())
	})
	end := time.AfterFunc(w.limit, func() {
		w.giveUp(fmt.Errorf("waited %s (database.migration_wait) for %s", w.limit, what))
		interrupt()
	})
	return func() {
		notice.Stop()
		end.Stop()
	}
}

// Lock waits for this replica's turn.
func (w *waits) Lock(ctx context.Context, db *sql.DB) error {
	defer w.watch(ctx, "its turn in "+w.table+"_lock, whose column locked_by names the replica that is migrating", func() {})()
	return w.Locker.Lock(ctx, db)
}

type stopWatchKey struct{}

// TraceQueryStart watches goose's own statements, which run outside any transaction.
func (w *waits) TraceQueryStart(ctx context.Context, conn *pgx.Conn, started pgx.TraceQueryStartData) context.Context {
	table := w.table + "_lock"
	if !strings.Contains(started.SQL, table) {
		table = w.table
	}
	if !strings.Contains(started.SQL, table) || conn.PgConn().TxStatus() != 'I' {
		return ctx
	}
	ctx, cancel := context.WithCancel(ctx) // giveUp does not reach the release of the lock
	stop := w.watch(ctx, "the table "+table+"; look in pg_stat_activity for the transaction that has locked it", cancel)
	return context.WithValue(ctx, stopWatchKey{}, func() {
		stop()
		cancel()
	})
}

// TraceQueryEnd also bounds each transaction's wait for a lock, since every later query of the table waits behind it.
func (w *waits) TraceQueryEnd(ctx context.Context, conn *pgx.Conn, ended pgx.TraceQueryEndData) {
	if stop, watched := ctx.Value(stopWatchKey{}).(func()); watched {
		stop()
	}
	if ended.CommandTag.String() == "BEGIN" { // LOCAL, so that it works through a pooler and stays on no session
		_, _ = conn.Exec(ctx, "SET LOCAL lock_timeout = '100ms'") // if this fails, so does the transaction
	}
}
