package livepool

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"
)

// fixedPool is a pgxpool whose waiters return as soon as it begins to close. Left to itself, pgxpool
// wakes them only when a connection comes back, and a pool is often replaced because none does.
type fixedPool struct {
	shape   Config
	pool    *pgxpool.Pool
	closing context.Context
	wake    context.CancelFunc
}

func (r *resizer) build(shape Config) (*fixedPool, error) {
	config, err := r.pgxConfig(shape)
	if err != nil {
		return nil, err
	}
	r.limit.giveOnRelease(config)
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		return nil, err
	}
	closing, wake := context.WithCancel(context.Background())
	return &fixedPool{shape, pool, closing, wake}, nil
}

func (f *fixedPool) acquire(ctx context.Context) (*pgxpool.Conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(f.closing, cancel)()
	return f.pool.Acquire(ctx)
}

func (f *fixedPool) close() {
	f.wake()
	f.pool.Close()
}
