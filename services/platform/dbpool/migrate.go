package dbpool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

var lockPause = time.Second

// Migrate applies a service's goose migrations, the files in the folder "migrations" of files.
// It uses connections of its own, free of the statement timeout, and a lock, so that replicas may
// start together. The lock is a row with a lease: behind a pooler, an advisory lock would stay on a
// session that others go on to use. It gives up on any lock after c.MigrationWait.
func Migrate(ctx context.Context, service string, c Config, files fs.FS) (err error) {
	config, err := parseURL(c.URL)
	if err != nil {
		return fmt.Errorf("the database URL: %w", err)
	}
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	table := strings.ReplaceAll(service, "-", "_") + "_migrations" // goose does not quote it
	w := &waits{table: table, limit: c.withDefaults().MigrationWait, giveUp: giveUp}
	config.ConnConfig.Tracer = w
	db := stdlib.OpenDB(*config.ConnConfig)
	defer func() {
		if err != nil {
			err = fmt.Errorf("migrate the database: %w", cmp.Or(context.Cause(ctx), err))
		}
		err = errors.Join(err, db.Close())
	}()

	answered := w.watch(ctx, "the database to answer", func() {})
	err = checkSchema(ctx, db, table)
	answered()
	if err != nil {
		return err
	}
	w.Locker, err = lock.NewPostgresTableLocker(
		lock.WithTableName(table+"_lock"),
		lock.WithTableLogger(slog.Default()),
		lock.WithTableLeaseDuration(10*time.Second),
		lock.WithTableHeartbeatInterval(2*time.Second),
		lock.WithTableLockTimeout(time.Second, math.MaxInt32), // w ends the wait
		lock.WithTableUnlockTimeout(time.Second, 2),           // the lease expires anyway
		lock.WithTableRetryPolicy(func(err error) bool { return !hasCode(err, readOnlyServer, notAllowed) }),
	)
	if err != nil {
		return err
	}
	migrations, err := fs.Sub(files, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, db, migrations, goose.WithTableName(table), goose.WithLocker(w))
	if err != nil {
		return err
	}
	return migrateUp(ctx, provider, migrations, int(w.limit/time.Second))
}

// migrateUp tries again for as long as a migration is rolled back for want of a lock.
func migrateUp(ctx context.Context, provider *goose.Provider, migrations fs.FS, attempts int) error {
	for attempt := 1; ; attempt++ {
		applied, err := provider.Up(ctx)
		if err == nil {
			slog.InfoContext(ctx, "database is up to date", "applied", len(applied))
			return nil
		}
		partial, began := errors.AsType[*goose.PartialError](err)
		if !began || !hasCode(err, lockTimeout) || !inTransaction(migrations, partial.Failed.Source.Path) {
			return err
		}
		file := partial.Failed.Source.Path
		if attempt >= attempts {
			return fmt.Errorf("%s got no lock in %d attempts (database.migration_wait); look for a long transaction or autovacuum in pg_stat_activity: %w", file, attempt, err)
		}
		slog.WarnContext(ctx, "a migration's table is in use, so it will be tried again", "file", file, "attempt", attempt, "applied", len(partial.Applied))
		time.Sleep(lockPause) // the next attempt notices if ctx has ended
	}
}

// SQLSTATEs.
const lockTimeout, readOnlyServer, notAllowed = "55P03", "25006", "42501"

func hasCode(err error, codes ...string) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.Contains(codes, refusal.Code)
}

// inTransaction is false for a migration that a failure does not roll back. It may have left an invalid index.
func inTransaction(migrations fs.FS, file string) bool {
	text, _ := fs.ReadFile(migrations, file) // goose has just read it
	return !strings.Contains(strings.ToUpper(string(text)), "+GOOSE NO TRANSACTION")
}
