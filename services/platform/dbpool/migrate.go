package dbpool

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

var lockAttempts, lockPause = 30, time.Second

// briefLocks bounds each transaction's wait for a lock, since every later query of the table waits behind it.
type briefLocks struct{}

func (briefLocks) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	return ctx
}

func (briefLocks) TraceQueryEnd(ctx context.Context, conn *pgx.Conn, ended pgx.TraceQueryEndData) {
	if ended.CommandTag.String() == "BEGIN" { // LOCAL, so that it works through a pooler and stays on no session
		_, _ = conn.Exec(ctx, "SET LOCAL lock_timeout = '100ms'") // if this fails, so does the transaction
	}
}

// Migrate applies a service's goose migrations, the files in the folder "migrations" of files.
// It uses connections of its own, free of the statement timeout, and a lock, so that replicas may
// start together. The lock is a row with a lease: behind a pooler, an advisory lock would stay on a
// session that others go on to use.
func Migrate(ctx context.Context, service string, c Config, files fs.FS) (err error) {
	config, err := parseURL(c.URL)
	if err != nil {
		return fmt.Errorf("the database URL: %w", err)
	}
	config.ConnConfig.Tracer = briefLocks{}
	db := stdlib.OpenDB(*config.ConnConfig)
	defer func() { err = errors.Join(err, db.Close()) }()

	table := service + "_migrations"
	locker, err := lock.NewPostgresTableLocker(
		lock.WithTableName(table+"_lock"),
		lock.WithTableLogger(slog.Default()),
		lock.WithTableLeaseDuration(10*time.Second),
		lock.WithTableHeartbeatInterval(2*time.Second),
		lock.WithTableLockTimeout(time.Second, 300),
	)
	if err != nil {
		return err
	}
	migrations, err := fs.Sub(files, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, db, migrations, goose.WithTableName(table), goose.WithLocker(locker))
	if err != nil {
		return err
	}
	return migrateUp(ctx, provider, migrations)
}

// migrateUp tries again for as long as a migration is rolled back for want of a lock.
func migrateUp(ctx context.Context, provider *goose.Provider, migrations fs.FS) error {
	for attempt := 1; ; attempt++ {
		applied, err := provider.Up(ctx)
		if err == nil {
			slog.InfoContext(ctx, "database is up to date", "applied", len(applied))
			return nil
		}
		partial, began := errors.AsType[*goose.PartialError](err)
		if !began || !isLockTimeout(err) || !inTransaction(migrations, partial.Failed.Source.Path) {
			return fmt.Errorf("migrate the database: %w", err)
		}
		file := partial.Failed.Source.Path
		if attempt == lockAttempts {
			return fmt.Errorf("migrate the database: %s got no lock in %d attempts; look for a long transaction or autovacuum in pg_stat_activity: %w", file, attempt, err)
		}
		slog.WarnContext(ctx, "a migration's table is in use, so it will be tried again", "file", file, "attempt", attempt, "applied", len(partial.Applied))
		time.Sleep(lockPause) // the next attempt notices if ctx has ended
	}
}

func isLockTimeout(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code == "55P03" // lock_not_available
}

// inTransaction is false for a migration that a failure does not roll back. It may have left an invalid index.
func inTransaction(migrations fs.FS, file string) bool {
	text, _ := fs.ReadFile(migrations, file) // goose has just read it
	return !strings.Contains(strings.ToUpper(string(text)), "+GOOSE NO TRANSACTION")
}
