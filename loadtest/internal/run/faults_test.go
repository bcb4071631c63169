package run

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/audit"
	"headroom/loadtest/internal/figures"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/stack"
	"headroom/loadtest/internal/stack/stacktest"
)

const ms = time.Millisecond

func trialOf(faults ...spec.Fault) *trial {
	plan := spec.Plan{Duration: time.Minute, Faults: faults}
	return &trial{plan: plan, recording: figures.NewRecording(plan)}
}

func (t *trial) marked() (texts []string) {
	t.faults.mu.Lock()
	defer t.faults.mu.Unlock()
	for _, mark := range t.faults.marks {
		texts = append(texts, mark.Text)
	}
	return texts
}

func (t *trial) figure(name string) float64 {
	return *t.recording.Read(figures.OfSessions(spec.Sessions(t.plan.Faults))[name], spec.Window{})
}

func TestOverlappingFaultsEachGiveBackWhatIsStillInForce(t *testing.T) {
	running := stacktest.Start(t, map[string]string{"order.pool.size": "7"})
	before, err := running.Settings(t.Context())
	require.NoError(t, err)
	size := func(n string) map[string]string { return map[string]string{"order.pool.size": n} }
	tr := trialOf(
		spec.Fault{At: 0, For: 40 * ms, Set: size("1")},
		spec.Fault{At: 10 * ms, For: 10 * ms, Set: size("2")},
		spec.Fault{At: 30 * ms, For: 20 * ms, Set: map[string]string{"order.pool.size": "3", "order.pool.min_idle": "1"}},
	)
	tr.plan.Settings = size("7")
	require.NoError(t, tr.injectFaults(t.Context(), running, time.Now()))

	assert.Equal(t, []string{
		"order.pool.size = 1", "order.pool.size = 2", "back to order.pool.size = 1",
		"order.pool.min_idle = 1, order.pool.size = 3", "back to order.pool.min_idle = 8, order.pool.size = 7",
	}, tr.marked())
	after, err := running.Settings(t.Context())
	require.NoError(t, err)
	assert.Equal(t, before, after)
}

func TestTheMoneyAndTheWatcherSurviveAKillAndAStopOfPostgres(t *testing.T) {
	running := stacktest.Start(t, map[string]string{"payment.latency": "5ms"})
	watcher, err := running.WatchDatabase(t.Context())
	require.NoError(t, err)
	defer watcher.Close(t.Context())
	tokens, err := running.MintSessions(t.Context(), 1)
	require.NoError(t, err)
	ctx, leave := context.WithCancel(t.Context())
	var customers sync.WaitGroup
	defer customers.Wait()
	defer leave()
	for n := range 4 {
		customers.Go(func() { every(ctx, 20*ms, func() { _, _ = stacktest.Buy(ctx, running.Stack, tokens[0], n+1) }) })
	}
	var paid int
	var started time.Time
	paysMore := func() {
		earlier := paid
		require.Eventually(t, func() bool {
			return watcher.Use(ctx, func(conn *pgx.Conn) error {
				return conn.QueryRow(ctx, `SELECT count(*), pg_postmaster_start_time() FROM orders WHERE status = 'paid'`).Scan(&paid, &started)
			}) == nil && paid > earlier
		}, time.Minute, 20*ms)
	}

	paysMore()
	for text, fault := range map[string]spec.Fault{"kill -9 PostgreSQL": {Kill: spec.Postgres}, "stop PostgreSQL": {Stop: spec.Postgres, For: 200 * ms}} {
		tr, earlier := trialOf(fault), started
		require.NoError(t, tr.injectFaults(ctx, running, time.Now()))
		assert.Equal(t, []string{text, "PostgreSQL is up again"}, tr.marked())
		paysMore()
		assert.True(t, started.After(earlier), "the server is a new one")
	}
	leave()
	report, err := audit.Run(t.Context(), running.Stack)
	require.NoError(t, err)
	assert.Empty(t, report.Violations)
	assert.GreaterOrEqual(t, report.Paid, paid)
}

// The stack is on a server that it shares with another, as under compose.
func TestSessionsOnASharedServer(t *testing.T) {
	scratch, err := stack.NewScratch(t.Context(), stack.ScratchOptions{Programs: stacktest.Programs(t), Server: stacktest.Start(t, nil).Database})
	require.NoError(t, err)
	defer func() { assert.NoError(t, scratch.Close()) }()
	running, err := scratch.StartShaped(t.Context(), stack.Shape{NoSuperuser: true}, nil)
	require.NoError(t, err)

	holds := func(condition string) (holds bool) {
		assert.NoError(t, running.WithDatabase(t.Context(), func(conn *pgx.Conn) error {
			return conn.QueryRow(t.Context(), "SELECT "+condition).Scan(&holds)
		}))
		return holds
	}
	session := func(name, state string) string {
		return "EXISTS (SELECT FROM pg_stat_activity WHERE application_name = '" + name + "' AND " + state + ")"
	}
	sql := func(name, text string) spec.Fault { return spec.Fault{Session: &spec.Session{Name: name, SQL: text}} }
	inject := func(ctx context.Context, tr *trial) <-chan error {
		done := make(chan error, 1)
		go func() { done <- tr.injectFaults(ctx, running, time.Now()) }()
		return done
	}

	t.Run("a migration retries behind a reader, which holds up no later fault and ends with the variant", func(t *testing.T) {
		ctx, end := context.WithCancel(t.Context())
		defer end()
		reader := trialOf(sql("reader", "BEGIN; SELECT FROM products"), spec.Fault{At: ms, Set: map[string]string{"payment.latency": "1ms"}})
		read := inject(ctx, reader)
		require.Eventually(t, func() bool {
			return holds(session("reader", "state = 'idle in transaction'")) && len(reader.marked()) == 2
		}, time.Minute, 10*ms)

		alter := sql("migration", "BEGIN; ALTER TABLE products ADD COLUMN note text; COMMIT")
		alter.Session.LockTimeout = 10 * ms
		once := trialOf(alter)
		require.NoError(t, <-inject(t.Context(), once))
		assert.Contains(t, once.marked()[1], "migration fails with ERROR: canceling statement due to lock timeout")
		assert.Equal(t, []float64{0, 1}, []float64{once.figure("migration.finished"), once.figure("migration.attempts")})

		alter.Session.RetryEvery = 10 * ms
		again := trialOf(alter)
		migrated := inject(t.Context(), again)
		require.Eventually(t, func() bool { return holds(session("migration", "query = 'ROLLBACK'")) }, time.Minute, 7*ms)
		end()
		require.ErrorIs(t, <-read, context.Canceled)
		assert.False(t, holds(session("reader", "true")))
		require.NoError(t, <-migrated)
		assert.Equal(t, 1.0, again.figure("migration.finished"))
		assert.GreaterOrEqual(t, again.figure("migration.attempts"), 2.0)
		assert.True(t, holds("count(note) = 0 FROM products"))
	})

	t.Run("for ends a statement and an open transaction, and neither has finished", func(t *testing.T) {
		tr := trialOf(sql("sleeper", "SELECT pg_sleep(600)"), sql("writer", "BEGIN; CREATE TABLE unfinished ()"))
		tr.plan.Faults[0].For, tr.plan.Faults[1].For = 500*ms, 500*ms
		require.NoError(t, <-inject(t.Context(), tr))
		assert.Subset(t, tr.marked(), []string{"sleeper is ended before it has finished", "writer is ended before it has finished"})
		assert.Zero(t, tr.figure("sleeper.finished")+tr.figure("writer.finished"))
		assert.False(t, holds(session("sleeper", "state = 'active'")))
		assert.True(t, holds("to_regclass('unfinished') IS NULL"))
	})

	t.Run("a mistake or a missing privilege ends the run", func(t *testing.T) {
		for text, want := range map[string]string{
			"SELECT FROM ordres":    `relation "ordres" does not exist`,
			"SELECT FROM pg_authid": "permission denied",
		} {
			err := <-inject(t.Context(), trialOf(sql("wrong", text)))
			require.ErrorContains(t, err, "the fault at 0s: PostgreSQL refused the sql of wrong")
			assert.ErrorContains(t, err, want)
		}
		assert.False(t, holds("EXISTS (SELECT FROM pg_stat_activity JOIN pg_user USING (usesysid) WHERE datname = current_database() AND usesuper)"))
	})

	t.Run("a lab may not stop the server", func(t *testing.T) {
		job := &Job{Lab: &spec.Lab{Name: "outage"}, Profile: &spec.Profile{}, Variants: []spec.Variant{{}}}
		require.NoError(t, (&Runner{scratch: scratch}).CheckServer(job))
		job.Variants[0].Faults = []spec.Fault{{Kill: spec.Postgres}}
		_, err := (&Runner{scratch: scratch}).Run(t.Context(), job)
		assert.ErrorContains(t, err, "outage stops or kills PostgreSQL")
	})
}

func TestAFaultIsListedWhenItHappenedAndForTheVariantsThatHadIt(t *testing.T) {
	a, b := &faultLog{}, &faultLog{}
	a.add(time.Second, 1020*ms, "starts")
	b.add(time.Second, 1040*ms, "starts")
	a.add(9*time.Second, 5230*ms, "finishes")
	b.add(9*time.Second, 2010*ms, "finishes")
	assert.Equal(t, []result.Fault{
		{At: 1, Text: "starts"},
		{At: 2, Text: "finishes (in b)", Variants: []string{"b"}},
		{At: 5.2, Text: "finishes (in a)", Variants: []string{"a"}},
	}, mergeFaults([]result.Variant{{Name: "a"}, {Name: "b"}}, map[string]*faultLog{"a": a, "b": b}))
}
