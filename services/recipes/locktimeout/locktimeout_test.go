package locktimeout_test

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/labkit/harness/localpg/pgtest"
	"headroom/services/recipes/locktimeout"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// A rollback does not undo nextval, so the sequence counts attempts.
const change = "SELECT nextval('attempts'); ALTER TABLE orders ADD COLUMN note text"

type shop struct {
	*testing.T
	ctx context.Context
	url string
	// db has one connection, so whatever an attempt leaves on it can be seen.
	db     *pgxpool.Pool
	other  *pgx.Conn
	reader pgx.Tx
}

// withLongReader returns a database in which an open transaction has read the table orders.
func withLongReader(t *testing.T) shop {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	s := shop{T: t, ctx: ctx, url: pgtest.URL(t)}
	connect := func() *pgx.Conn {
		conn, err := pgx.Connect(ctx, s.url)
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close(context.Background()) })
		return conn
	}
	s.other = connect()
	_, err := s.other.Exec(ctx, "CREATE TABLE orders AS SELECT 1 AS id; CREATE SEQUENCE attempts")
	require.NoError(t, err)
	s.reader, err = connect().BeginTx(ctx, pgx.TxOptions{BeginQuery: "BEGIN; SELECT * FROM orders"})
	require.NoError(t, err)
	s.db, err = pgxpool.New(ctx, s.url+"&pool_max_conns=1")
	require.NoError(t, err)
	t.Cleanup(s.db.Close)
	return s
}

func (s shop) number(sql string) (n int) {
	require.NoError(s, s.other.QueryRow(s.ctx, sql).Scan(&n))
	return n
}

func TestReadsAreAnsweredWhileTheChangeWaitsAndItIsMadeWhenTheReaderEnds(t *testing.T) {
	s := withLongReader(t)
	done := make(chan error, 1)
	go func() {
		done <- locktimeout.Run(s.ctx, s.db, locktimeout.Limits{Wait: 50 * time.Millisecond, Pause: 10 * time.Millisecond, Attempts: 1000}, change)
	}()
	for range 3 {
		for s.number("SELECT count(*) FROM pg_locks WHERE relation = 'orders'::regclass AND NOT granted") == 0 {
			time.Sleep(time.Millisecond)
		}
		assert.Equal(t, 1, s.number("SELECT count(*) FROM orders"))
	}
	assert.Empty(t, done)
	require.NoError(t, s.reader.Commit(s.ctx))
	require.NoError(t, <-done)
	assert.Zero(t, s.number("SELECT count(note) FROM orders"))

	var left string
	require.NoError(t, s.db.QueryRow(s.ctx, "SHOW lock_timeout").Scan(&left))
	assert.Equal(t, "0", left)
}

func TestOnlyALockTimeoutIsRetriedAndNotForEver(t *testing.T) {
	s := withLongReader(t)
	limits := locktimeout.Limits{Wait: 20 * time.Millisecond, Pause: time.Millisecond, Attempts: 3}
	assert.ErrorContains(t, locktimeout.Run(s.ctx, s.db, limits, change), "no lock after 3 attempts")
	assert.Equal(t, 3, s.number("SELECT last_value FROM attempts"))
	assert.ErrorContains(t, locktimeout.Run(s.ctx, s.db, limits, "SELECT nextval('attempts'); SELECT 1/0"), "division by zero")
	assert.Equal(t, 4, s.number("SELECT last_value FROM attempts"))

	limits.Pause = time.Hour
	short, stop := context.WithTimeout(s.ctx, 200*time.Millisecond)
	defer stop()
	assert.ErrorIs(t, locktimeout.Run(short, s.db, limits, change), context.DeadlineExceeded)
	limits.Wait = time.Microsecond
	assert.ErrorContains(t, locktimeout.Run(s.ctx, s.db, limits, change), "at least 1 ms")
	require.NoError(t, s.reader.Commit(s.ctx))
}

func TestTheExampleRuns(t *testing.T) {
	s := withLongReader(t)
	require.NoError(t, s.reader.Commit(s.ctx))
	t.Setenv("DATABASE_URL", s.url)
	assert.NotPanics(t, Example)
	assert.Zero(t, s.number("SELECT count(note) FROM orders"))
}
