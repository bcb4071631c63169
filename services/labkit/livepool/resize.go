package livepool

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"headroom/services/platform/dbpool"
)

// rebuildEvery leaves the other half of a second for connecting, since a patch applies within a second.
const rebuildEvery = 500 * time.Millisecond

// warmTimeout is the longest that a new pool may take to connect before it takes over.
const warmTimeout = 5 * time.Second

// resizer is dbpool.Connections whose shape can change, which a pgxpool's cannot.
type resizer struct {
	pgxConfig func(shape Config) (*pgxpool.Config, error)
	shape     atomic.Pointer[Config]
	pool      atomic.Pointer[fixedPool]
	limit     limit

	stop       context.CancelFunc
	background sync.WaitGroup
}

func newResizer(s Config, pgxConfig func(shape Config) (*pgxpool.Config, error)) (*resizer, error) {
	r := &resizer{pgxConfig: pgxConfig, limit: limit{free: make(chan struct{}, dbpool.MaxSize)}}
	r.reshape(s)
	pool, err := r.build(s)
	if err != nil {
		return nil, err
	}
	r.pool.Store(pool)
	ctx, stop := context.WithCancel(context.Background())
	r.stop = stop
	r.background.Go(func() {
		r.followConfig(ctx)
		r.pool.Load().close()
	})
	return r, nil
}

// reshape applies a smaller size at once. The rest needs a new pgxpool, which follows within a second.
func (r *resizer) reshape(s Config) {
	if old := r.shape.Load(); old == nil || *old != s {
		r.shape.Store(&s)
	}
	r.limit.resize(s.Size)
}

// Acquire moves to the new pool when the one it waited on has been replaced.
func (r *resizer) Acquire(ctx context.Context) (*pgxpool.Conn, error) {
	if err := r.limit.take(ctx); err != nil {
		return nil, err
	}
	for {
		pool := r.pool.Load()
		conn, err := pool.acquire(ctx)
		if err == nil {
			return conn, nil
		}
		if ctx.Err() != nil || pool == r.pool.Load() {
			r.limit.give()
			return nil, err
		}
	}
}

func (r *resizer) Config() *pgxpool.Config { return r.pool.Load().pool.Config() }

func (r *resizer) Close() {
	r.stop()
	r.background.Wait()
}

// followConfig keeps the pgxpool in the configured shape until ctx ends. Connections are dear, so a run
// of patches shares one new pool, and the old one serves until the new one has its idle connections.
func (r *resizer) followConfig(ctx context.Context) {
	seen := r.shape.Load()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(rebuildEvery):
		}
		c, old := r.shape.Load(), r.pool.Load()
		shape := *c
		if c != seen { // the limit enforces a smaller size, so closing the surplus can wait for the patches to stop
			shape.Size = max(shape.Size, old.shape.Size)
		}
		if seen = c; shape == old.shape {
			continue
		}
		next, err := r.build(shape)
		if err != nil {
			slog.ErrorContext(ctx, "the pool keeps its old settings", "error", err)
			continue
		}
		next.awaitWarm(ctx)
		r.pool.Store(next)
		r.background.Go(old.close) // waiters move to the new pool, and lent connections close as they come back
	}
}

// awaitWarm returns when the pool has opened its idle connections, or has tried to and failed.
func (f *fixedPool) awaitWarm(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, warmTimeout)
	defer cancel()
	for ctx.Err() == nil && min(f.shape.MinIdle, f.shape.Size) > 0 {
		time.Sleep(10 * time.Millisecond)
		if stat := f.pool.Stat(); stat.NewConnsCount() > 0 && stat.ConstructingConns() == 0 {
			return
		}
	}
}
