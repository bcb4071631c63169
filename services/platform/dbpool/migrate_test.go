package dbpool

import (
	"context"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/platform/testdb"
)

func TestReplicasThatStartTogetherMigrateOnce(t *testing.T) {
	t.Parallel()
	p := newPool(t)
	url := p.config.URL + "&pool_max_conns=10"
	files := fstest.MapFS{"migrations/00001_seed.sql": {Data: []byte(
		"-- +goose Up\nCREATE TABLE seed AS SELECT 1 AS n;\nSELECT pg_sleep(0.1);\n")}}
	var replicas sync.WaitGroup
	for range 2 {
		replicas.Go(func() { assert.NoError(t, Migrate(t.Context(), "test", Config{URL: url}, files)) })
	}
	replicas.Wait()
	assert.Equal(t, 1, number(t, p, "SELECT count(*) FROM seed"))
}

// addNote counts its attempts in a sequence, which a rollback does not undo.
const addNote = "-- +goose Up\nSELECT nextval('attempts');\nALTER TABLE items ADD COLUMN note text;\n"

func migrateOne(t *testing.T, url, text string) error {
	return migrateWithin(t, 1000*time.Second, url, text)
}

func migrateWithin(t *testing.T, wait time.Duration, url, text string) error {
	return Migrate(t.Context(), "test", Config{URL: url, MigrationWait: wait}, fstest.MapFS{"migrations/00001_note.sql": {Data: []byte(text)}})
}

// withLongReader returns a pool on a database in which an open transaction has read the table items.
// It changes the pause of every migration, so its tests are not parallel.
func withLongReader(t *testing.T) (_ *Pool, url string, reader pgx.Tx) {
	usual := lockPause
	t.Cleanup(func() { lockPause = usual })
	lockPause = time.Millisecond

	url = testdb.URL(t)
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	_, err = conn.Exec(t.Context(), "CREATE TABLE items AS SELECT 1 AS n; CREATE SEQUENCE attempts")
	require.NoError(t, err)
	reader, err = conn.BeginTx(t.Context(), pgx.TxOptions{BeginQuery: "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT * FROM items"})
	require.NoError(t, err)
	return newPool(t, func(c *Config) { c.URL = url }), url, reader
}

func TestReadsAreAnsweredWhileAMigrationWaits(t *testing.T) {
	p, url, reader := withLongReader(t)
	done := make(chan error, 1)
	go func() { done <- migrateOne(t, url, addNote) }()
	for range 3 {
		until(t, func() bool {
			return number(t, p, "SELECT count(*) FROM pg_locks WHERE relation = 'items'::regclass AND NOT granted") > 0
		})
		assert.Equal(t, 1, number(t, p, "SELECT count(*) FROM items"))
	}
	assert.Empty(t, done)
	require.NoError(t, reader.Commit(t.Context()))
	require.NoError(t, <-done)
	assert.Zero(t, number(t, p, "SELECT count(note) FROM items"))
}

func TestAMigrationIsRepeatedOnlyIfALockTimeoutRolledItBackAndNotForEver(t *testing.T) {
	p, url, _ := withLongReader(t)
	attempts := func() int { return number(t, p, "SELECT last_value FROM attempts") }
	assert.ErrorContains(t, migrateWithin(t, 3*time.Second, url, addNote), "00001_note.sql got no lock in 3 attempts")
	assert.Equal(t, 3, attempts())
	assert.ErrorContains(t, migrateOne(t, url, "-- +goose Up\nSELECT nextval('attempts');\nSELECT 1/0;\n"), "division by zero")
	assert.Equal(t, 4, attempts())
	assert.ErrorContains(t, migrateOne(t, url+"&lock_timeout=100", "-- +goose NO TRANSACTION\n"+addNote), "55P03")
	assert.Equal(t, 5, attempts())
}

func TestAnIndexThatIsBuiltConcurrentlyWaitsWithoutATimeout(t *testing.T) {
	p, url, reader := withLongReader(t)
	done := make(chan error, 1)
	go func() {
		done <- migrateOne(t, url, "-- +goose NO TRANSACTION\n-- +goose Up\nCREATE INDEX CONCURRENTLY ON items (n);\n")
	}()
	until(t, func() bool {
		return len(done) > 0 || number(t, p, `SELECT count(*) FROM pg_locks JOIN pg_stat_activity USING (pid)
			WHERE datname = current_database() AND waitstart < now() - interval '300ms'`) > 0
	})
	require.NoError(t, reader.Commit(t.Context()))
	require.NoError(t, <-done)
	assert.Equal(t, 1, number(t, p, "SELECT count(*) FROM pg_index WHERE indrelid = 'items'::regclass AND indisvalid"))
}

func TestAStartGivesUpOnTheLocksOfGooseAndNamesThem(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ blocker, want string }{
		"history":    {"BEGIN; LOCK test_migrations", "for the table test_migrations;"},
		"lock table": {"BEGIN; LOCK test_migrations_lock", "test_migrations_lock"},
		"lease":      {"UPDATE test_migrations_lock SET locked = true, lease_expires_at = now() + interval '1 hour'", "for its turn in test_migrations_lock"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := testdb.URL(t)
			require.NoError(t, migrateOne(t, url, createItems))
			conn, err := pgx.Connect(t.Context(), url)
			require.NoError(t, err)
			defer conn.Close(context.Background())
			for _, sql := range []string{"DROP TABLE items; DELETE FROM test_migrations WHERE version_id = 1", c.blocker} {
				_, err = conn.Exec(t.Context(), sql)
				require.NoError(t, err)
			}
			err = migrateWithin(t, 2*time.Second, url, createItems)
			assert.ErrorContains(t, err, "waited 2s (database.migration_wait)")
			assert.ErrorContains(t, err, c.want)
		})
	}
}
