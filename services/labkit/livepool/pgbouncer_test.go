package livepool

import (
	"context"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/labkit/harness/localpg/pgtest"
	"headroom/services/platform/dbpool"
	"headroom/services/platform/gate"
)

// These test dbpool behind a real PgBouncer. They are here because dbpool's own tests need only a database.
// With one server connection, whatever a service leaves on the session shows to the next client.

func migrate(t *testing.T, url, statements string) error {
	return dbpool.Migrate(t.Context(), "test", dbpool.Config{URL: url}, fstest.MapFS{"migrations/00001_test.sql": {Data: []byte("-- +goose Up\n" + statements)}})
}

// session returns the statement timeout, lock timeout, isolation level and advisory locks that a new client finds.
func session(t *testing.T, url string) (state string) {
	next, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer next.Close(t.Context())
	require.NoError(t, next.QueryRow(t.Context(), `SELECT concat_ws(' ', current_setting('statement_timeout'), current_setting('lock_timeout'),
		current_setting('transaction_isolation'), (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()))`).Scan(&state))
	return state
}

func TestBehindPgBouncerStatementsAreBoundedAndReadCommittedAndLeaveNothing(t *testing.T) {
	t.Parallel()
	direct := newPool(t)
	require.NoError(t, exec(t.Context(), direct,
		`DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET default_transaction_isolation = serializable', current_database()); END $$`))
	pooled := pgtest.BehindPgBouncer(t, direct.config.Load().URL, 1)
	var replicas sync.WaitGroup
	for range 2 {
		replicas.Go(func() {
			assert.NoError(t, migrate(t, pooled, "CREATE TABLE seed AS SELECT 1 AS n;\nSELECT pg_sleep(0.1);\n"))
		})
	}
	replicas.Wait()
	assert.Equal(t, 1, number(t, direct, "SELECT count(*) FROM seed"))

	p := newPool(t, func(c *Config) {
		c.URL, c.StatementTimeout, c.ServerIdleTimeout = pooled, 300*time.Millisecond, time.Hour
	})
	assert.Equal(t, 1, number(t, p, `SELECT (current_setting('transaction_isolation') = 'read committed')::int`))
	assertRejected(t, gate.Unavailable, exec(t.Context(), p, "SELECT pg_sleep(60)"))
	assertRejected(t, gate.Unavailable, p.Tx(t.Context(), func(ctx context.Context, tx pgx.Tx) error {
		_, err := tx.Exec(ctx, "SELECT pg_sleep(60)")
		return err
	}))
	assert.NoError(t, p.Ready(t.Context()))
	assert.Equal(t, "0 0 serializable 0", session(t, pooled))
}

func TestBehindPgBouncerReadsAreAnsweredWhileAMigrationWaits(t *testing.T) {
	t.Parallel()
	p := newPool(t, func(c *Config) { c.Size = 2 })
	require.NoError(t, exec(t.Context(), p, "CREATE TABLE items AS SELECT 1 AS n"))
	pooled := pgtest.BehindPgBouncer(t, p.config.Load().URL, 1)

	done := make(chan error, 1)
	require.NoError(t, p.Tx(t.Context(), func(ctx context.Context, longReader pgx.Tx) error {
		_, err := longReader.Exec(ctx, "SELECT * FROM items")
		go func() { done <- migrate(t, pooled, "ALTER TABLE items ADD COLUMN note text;\n") }()
		until(t, func() bool {
			return number(t, p, "SELECT count(*) FROM pg_locks WHERE relation = 'items'::regclass AND NOT granted") > 0
		})
		assert.Equal(t, 1, number(t, p, "SELECT count(*) FROM items"))
		assert.Empty(t, done)
		return err
	}))
	require.NoError(t, <-done)
	assert.Zero(t, number(t, p, "SELECT count(note) FROM items"))
	assert.Equal(t, "0 0 read committed 0", session(t, pooled))
}
