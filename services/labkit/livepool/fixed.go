package livepool

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"headroom/services/platform/dbpool"
)

// fixedPool is a pgxpool whose waiters return as soon as it begins to close. Left to itself, pgxpool
// wakes them only when a connection comes back, and a pool is often replaced because none does.
type fixedPool struct {
	dbpool.Shape
	pool    *pgxpool.Pool
	closing context.Context
	wake    context.CancelFunc
}

func (r *resizer) build(s dbpool.Shape) (*fixedPool, error) {
	pool, err := r.open(s)
	if err != nil {
		return nil, err
	}
	closing, wake := context.WithCancel(context.Background())
	return &fixedPool{s, pool, closing, wake}, nil
}

func (f *fixedPool) acquire(ctx context.Context, until time.Time) (*pgxpool.Conn, error) {
	ctx, cancel := context.WithDeadline(ctx, until)
	defer cancel()
	defer context.AfterFunc(f.closing, cancel)()
	return f.pool.Acquire(ctx)
}

func (f *fixedPool) close() {
	f.wake()
	f.pool.Close()
}
