package dbpool

import (
	"context"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/labkit/harness/localpg/pgtest"
	"headroom/services/platform/gate"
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

func TestAFrozenServerHoldsNoCallerPastItsDeadline(t *testing.T) {
	t.Parallel()
	for _, step := range []string{"read", "begin", "statement", "rollback", "commit"} {
		// Nothing but the deadline can end the wait, so a failure is a wait of ten minutes, cut short by the thaw.
		c := *newPoolWithTable(t).config.Load()
		c.StatementTimeout = gate.MaxWait
		p := open(t, c, func(c *pgxpool.Config) {
			c.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
		})
		pid := backend(t, p)
		thaw := func() { _ = syscall.Kill(pid, syscall.SIGCONT) }
		overdue := time.AfterFunc(patience, thaw)
		freezeAt := func(at string) {
			if at == step {
				require.NoError(t, syscall.Kill(pid, syscall.SIGSTOP))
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
	p, now := newPool(t), time.Now()
	for left, want := range map[time.Duration]time.Duration{2 * time.Second: 2 * time.Second, time.Millisecond: grace, time.Hour: patience + time.Second} {
		ctx, cancel := context.WithDeadline(t.Context(), now.Add(left))
		cancel() // a client that leaves changes nothing
		assert.Equal(t, want, p.cutoff(ctx, now).Sub(now))
	}
}

func TestAReadOnlyDatabaseShedsWritesAndThePoolRecoversByItself(t *testing.T) {
	t.Parallel()
	url := newPoolWithTable(t).config.Load().URL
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

func TestStatementsAreBoundedAndReadCommittedWithAndWithoutPgBouncer(t *testing.T) {
	t.Parallel()
	direct := pgtest.URL(t)
	setDefault(t, direct, "default_transaction_isolation = serializable")
	// With one server connection, whatever a service leaves on the session shows to the next client.
	pooled := pgtest.BehindPgBouncer(t, direct, 1)
	migrateTogether(t, newPool(t, func(c *Config) { c.URL = direct }), pooled)

	for _, url := range []string{direct, pooled} {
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

	next, err := pgx.Connect(t.Context(), pooled)
	require.NoError(t, err)
	defer next.Close(t.Context())
	var session string
	require.NoError(t, next.QueryRow(t.Context(), `SELECT concat_ws(' ', current_setting('statement_timeout'), current_setting('transaction_isolation'),
		(SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()))`).Scan(&session))
	assert.Equal(t, "0 serializable 0", session)
}
