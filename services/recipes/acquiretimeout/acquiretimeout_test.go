package acquiretimeout_test

import (
	"context"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/multitracer"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/labkit/harness/localpg/pgtest"
	"headroom/services/recipes/acquiretimeout"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

type releases struct{ atomic.Int32 }

func (r *releases) TraceRelease(*pgxpool.Pool, pgxpool.TraceReleaseData) { r.Add(1) }

func TestWaitersAreRefusedAndASlowQueryIsNot(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	config, err := pgxpool.ParseConfig(pgtest.URL(t))
	require.NoError(t, err)
	var released releases
	config.ConnConfig.Tracer = &multitracer.Tracer{PoolReleaseTracers: []pgxpool.ReleaseTracer{&released}}
	config.MaxConns = 1
	acquiretimeout.Set(config, 100*time.Millisecond)
	db, err := pgxpool.NewWithConfig(ctx, config)
	require.NoError(t, err)
	defer db.Close()
	// On a slow machine, opening the connection or checking it can take longer than the wait.
	patiently := func(use func() error) {
		err := use()
		for acquiretimeout.Exceeded(ctx, err) {
			err = use()
		}
		require.NoError(t, err)
	}

	var held *pgxpool.Conn
	patiently(func() (err error) { held, err = db.Acquire(ctx); return err })
	var refused atomic.Int32
	var waiters sync.WaitGroup
	for range 20 {
		waiters.Go(func() {
			if _, err := db.Exec(ctx, "SELECT 1"); acquiretimeout.Exceeded(ctx, err) {
				refused.Add(1)
			}
		})
	}
	waiters.Wait()
	short, stop := context.WithTimeout(ctx, 0)
	defer stop()
	_, err = db.Exec(short, "SELECT 1")
	held.Release()
	assert.EqualValues(t, 20, refused.Load())
	assert.ErrorIs(t, err, context.DeadlineExceeded)
	assert.False(t, acquiretimeout.Exceeded(short, err), "the caller's own deadline")

	patiently(func() error { _, err := db.Exec(ctx, "SELECT pg_sleep(0.3)"); return err })
	assert.EqualValues(t, 2, released.Load(), "the slow query ran once, and the pool's own tracer saw it")
}

func TestTheExampleRuns(t *testing.T) {
	t.Setenv("DATABASE_URL", pgtest.URL(t))
	assert.NotPanics(t, Example)
}
