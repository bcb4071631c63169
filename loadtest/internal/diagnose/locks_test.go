package diagnose_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/diagnose"
	"headroom/loadtest/internal/observe"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/stack/stacktest"
)

func TestALockQueueInPostgreSQLIsNamedWithItsHead(t *testing.T) {
	running := stacktest.Start(t, map[string]string{
		"order.pool.size": "3", "order.pool.acquire_timeout": "1m", "order.pool.statement_timeout": "1m",
		"order.request.deadline": "1m", "order.reconcile.enabled": "false",
	})
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	tokens, err := running.MintSessions(ctx, 1)
	require.NoError(t, err)
	run := func(conn *pgx.Conn, sql string) {
		_, err := conn.Exec(ctx, sql)
		assert.NoError(t, err)
	}
	session := func(name string) *pgx.Conn {
		conn, err := running.Connect(ctx)
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close(context.Background()) })
		run(conn, "SET application_name = "+name)
		return conn
	}
	var waiters sync.WaitGroup
	buy := func() {
		for n := range 5 {
			waiters.Go(func() { _, _ = stacktest.Buy(ctx, running.Stack, tokens[0], n+1) })
		}
	}
	// diagnosed waits until so many sessions are in a queue that has lasted.
	diagnosed := func(waiting int) (d result.Diagnosis) {
		require.EventuallyWithT(t, func(t *assert.CollectT) {
			o, err := observe.Watch(ctx, running.Stack, 0)
			require.NoError(t, err)
			q := o.Postgres.LockQueue
			require.True(t, q != nil && q.Waiting == waiting && q.LongestWaitMS >= 600 && o.Postgres.LockWaits >= float64(q.Applications["order"])-0.01, "%+v", q)
			d = diagnose.Of(o)
		}, time.Minute, 100*time.Millisecond)
		t.Log(d)
		return d
	}
	probe := func() observe.Finding {
		read, err := observe.Probes["locks"].Take(ctx, running.Stack, time.Time{}, spec.Window{})
		require.NoError(t, err)
		finding, err := read()
		require.NoError(t, err)
		t.Log("\n" + finding.Evidence.Text)
		return finding
	}
	report, younger, migration := session("report"), session("younger"), session("migration")
	assert.Equal(t, []float64{0, 0}, probe().Values)

	run(report, "BEGIN; SELECT count(*)\n\tFROM orders /* \x1b[2J"+strings.Repeat("é", 300)+" */")
	time.Sleep(5 * time.Millisecond) // ages are whole milliseconds
	run(younger, "BEGIN; SELECT count(*) FROM orders")
	waiters.Go(func() { run(migration, "ALTER TABLE orders ADD COLUMN note text") })
	d := diagnosed(1)
	assert.NotEqual(t, diagnose.LockQueue.Name, d.Cause, "no service is in the queue yet")
	assert.Contains(t, d.Evidence, "The head of the lock queue is report")

	buy()
	d = diagnosed(4)
	assert.Equal(t, "db lock_queue", short(d))
	for _, want := range []string{
		fmt.Sprintf("report (pid %d), idle in transaction", report.PgConn().PID()), "“ALTER TABLE orders ADD COLUMN note text”",
		"3 sessions wait behind", fmt.Sprintf("pg_cancel_backend(%d)", migration.PgConn().PID()), "lock_timeout",
	} {
		assert.Contains(t, d.Evidence, want)
	}
	finding := probe()
	assert.EqualValues(t, 4, finding.Values[0])
	assert.Regexp(t, `^Head: report .*\n.*SELECT count\(\*\) FROM orders /\* \x{FFFD}\[2Jé+…\n.*migration .* AccessExclusiveLock on orders\n.*ALTER.*\n.*3 sessions wait behind it, such as order`, finding.Evidence.Text)
	assert.Len(t, []rune(finding.Evidence.LockQueue.Head.Statement), result.StatementLength)

	ordinary := session("ordinary")
	run(ordinary, "BEGIN; CREATE ROLE ordinary; SET ROLE ordinary") // never committed
	hidden, err := observe.ReadLockQueue(ctx, ordinary)
	require.NoError(t, err)
	assert.Equal(t, 3, hidden.Behind)
	assert.GreaterOrEqual(t, hidden.LongestWaitMS, 600.0)
	assert.Contains(t, hidden.Chain(), "pg_read_all_stats")
	assert.Equal(t, 3, strings.Count(hidden.Chain(), "(statement hidden)"))
	run(younger, "COMMIT")
	run(report, "COMMIT")
	waiters.Wait()

	for statement, want := range map[string]string{"LOCK TABLE orders": "db lock_queue", "UPDATE products SET stock = stock": "db lock_contention"} {
		run(report, "BEGIN; "+statement)
		buy()
		d = diagnosed(3)
		assert.Equal(t, want, short(d))
		assert.Contains(t, d.Evidence, statement)
		assert.NotContains(t, d.Evidence, "pg_cancel_backend", "the head itself holds the lock")
		run(report, "COMMIT")
		waiters.Wait()
	}
}

func TestBriefWaitsForATableAreTheCauseOnlyIfTheyKeepThePoolFull(t *testing.T) {
	for want, pool := range map[string]result.ObservedGate{
		"healthy":       {InUse: 9, Released: 400, HoldMS: 5},
		"cannot_tell":   {InUse: 20, Waiting: 10, Released: 400, HoldMS: 5},
		"db lock_queue": {InUse: 20, Waiting: 10, Released: 200, HoldMS: 95},
	} {
		pool.Service, pool.Resource, pool.Limit = "order", "db", 20
		assert.Equal(t, want, short(diagnose.Of(result.Observation{
			Gates: []result.ObservedGate{pool}, Services: map[string]result.ObservedService{"order": {}},
			Postgres: result.ObservedPostgres{LockWaits: pool.InUse, TableLockWaits: pool.InUse, LockQueue: &result.LockQueue{
				First:  result.LockSession{Lock: "relation", Table: "orders", WaitMS: 95},
				Behind: 20, Waiting: 21, Applications: map[string]int{"order": 20}, LongestWaitMS: 95,
			}},
		})))
	}
}
