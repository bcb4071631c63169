package dbpool

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/platform/gate"
	"headroom/services/platform/testdb"
)

// setDefault changes a parameter for the database's later sessions.
func setDefault(t *testing.T, url, assignment string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url+"&default_transaction_read_only=off")
	require.NoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), "ALTER DATABASE "+conn.Config().Database+" SET "+assignment)
	require.NoError(t, err)
}

// A freezable is a connection to a server that can stop reading, and so answering.
type freezable struct {
	net.Conn
	frozen *atomic.Bool
}

func (c freezable) Write(p []byte) (int, error) {
	if c.frozen.Load() {
		return len(p), nil
	}
	return c.Conn.Write(p)
}

// openFreezable returns a pool that never pings. hangUp closes the connections that it has opened so far.
func openFreezable(t *testing.T, c Config, frozen *atomic.Bool) (_ *Pool, hangUp func()) {
	config, err := PgxConfig("test", c)
	require.NoError(t, err)
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
	var opened sync.Map
	dial := config.ConnConfig.DialFunc
	config.ConnConfig.DialFunc = func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := dial(ctx, network, addr)
		if err != nil {
			return nil, err
		}
		opened.Store(conn, nil)
		return freezable{conn, frozen}, nil
	}
	conns, err := pgxpool.NewWithConfig(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(conns.Close)
	return Over(conns, c, newGates(t)), func() {
		for conn := range opened.Range {
			_ = conn.(net.Conn).Close()
		}
	}
}

func TestAFrozenServerHoldsNoCallerPastItsDeadline(t *testing.T) {
	t.Parallel()
	for _, step := range []string{"read", "begin", "statement", "rollback", "commit"} {
		// Nothing but the deadline can end the wait, so a failure is a wait of ten minutes, cut short by the thaw.
		c := newPoolWithTable(t).config
		c.StatementTimeout = gate.MaxWait
		var frozen atomic.Bool
		p, hangUp := openFreezable(t, c, &frozen)
		require.NoError(t, exec(t.Context(), p, "SELECT")) // it connects before the freeze
		thaw := func() {
			frozen.Store(false)
			hangUp()
		}
		overdue := time.AfterFunc(ample, thaw)
		freezeAt := func(at string) {
			if at == step {
				frozen.Store(true)
			}
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		var err error
		if freezeAt("read"); step == "read" {
			err = exec(ctx, p, "SELECT")
		} else {
			freezeAt("begin")
			err = p.Tx(ctx, func(ctx context.Context, tx pgx.Tx) error {
				freezeAt("statement")
				if err := insert(ctx, tx); err != nil {
					return err
				}
				freezeAt("commit")
				if freezeAt("rollback"); step == "rollback" {
					return assert.AnError
				}
				return nil
			})
		}
		cancel()
		assert.True(t, overdue.Stop(), "%s waited for the server", step)
		thaw()
		if step == "commit" {
			assert.ErrorIs(t, err, ErrCommitUnknown)
			continue
		}
		assertRejected(t, gate.Unavailable, err)
		assert.EqualValues(t, 1, p.meter.Stats().Rejections[gate.Unavailable], step)
		assert.Zero(t, number(t, p, "SELECT count(*) FROM items"), step)
	}
}

func TestAStatementIsGivenUpAtTheDeadlineButNotBeforeItsGrace(t *testing.T) {
	now := time.Now()
	for left, want := range map[time.Duration]time.Duration{2 * time.Second: 2 * time.Second, time.Millisecond: grace, time.Hour: ample + time.Second} {
		ctx, cancel := context.WithDeadline(t.Context(), now.Add(left))
		cancel() // a client that leaves changes nothing
		assert.Equal(t, want, cutoff(ctx, now, ample).Sub(now))
	}
}

func TestAReadOnlyDatabaseShedsWritesAndThePoolRecoversByItself(t *testing.T) {
	t.Parallel()
	url := newPoolWithTable(t).config.URL
	setDefault(t, url, "default_transaction_read_only = on")
	p := newPool(t, func(c *Config) { c.URL = url })
	assertRejected(t, gate.Unavailable, p.Tx(t.Context(), insert))
	assertRejected(t, gate.Unavailable, exec(t.Context(), p, "DELETE FROM items"))
	assertRejected(t, gate.Unavailable, p.Ready(t.Context()))
	assert.EqualValues(t, 3, p.meter.Stats().Rejections[gate.Unavailable])
	assert.Zero(t, number(t, p, "SELECT count(*) FROM items"))
	assert.NoError(t, newPool(t, func(c *Config) { c.URL, c.NeverWrites = url, true }).Ready(t.Context()))

	setDefault(t, url, "default_transaction_read_only = off")
	time.Sleep(readOnlyLifetime) // with no traffic, so that no failed write can be what heals the pool
	assert.NoError(t, p.Tx(t.Context(), insert))
	assert.NoError(t, p.Ready(t.Context()))
}

const committed = `SELECT (current_setting('transaction_isolation') = 'read committed')::int`

func TestStatementsAreBoundedAndReadCommittedWithAndWithoutAPoolersURL(t *testing.T) {
	t.Parallel()
	direct := testdb.URL(t)
	setDefault(t, direct, "default_transaction_isolation = serializable")

	for _, url := range []string{direct, direct + "&default_query_exec_mode=exec"} {
		p := newPool(t, func(c *Config) { c.URL, c.StatementTimeout = url, 300*time.Millisecond })
		assert.Equal(t, 1, number(t, p, committed))
		assertRejected(t, gate.Unavailable, exec(t.Context(), p, "SELECT pg_sleep(60)"))
		assertRejected(t, gate.Unavailable, p.Tx(t.Context(), func(ctx context.Context, tx pgx.Tx) error {
			var n int
			assert.NoError(t, tx.QueryRow(ctx, committed).Scan(&n))
			assert.Equal(t, 1, n)
			_, err := tx.Exec(ctx, "SELECT pg_sleep(60)")
			return err
		}))
		assertOptionsApply(t, p)
		assert.NoError(t, p.Ready(t.Context()))
		assert.EqualValues(t, 2, p.meter.Stats().Rejections[gate.Unavailable])
	}
}
