package livepool

import (
	"context"
	"sync"

	"github.com/jackc/pgx/v5/multitracer"
	"github.com/jackc/pgx/v5/pgxpool"

	"headroom/services/platform/dbpool"
)

// limit is a first come, first served semaphore that can be resized, which pgxpool's own cannot.
type limit struct {
	free chan struct{} // of capacity dbpool.MaxSize

	mu   sync.Mutex
	size int
	owed int // slots that were in use when a smaller size took them away
}

func (l *limit) take(ctx context.Context) error {
	select {
	case <-l.free:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// giveOnRelease has each connection of the pool give a slot back when it is released.
func (l *limit) giveOnRelease(c *pgxpool.Config) {
	tracers := multitracer.New(c.ConnConfig.Tracer)
	tracers.PoolReleaseTracers = append(tracers.PoolReleaseTracers, l)
	c.ConnConfig.Tracer = tracers
}

func (l *limit) TraceRelease(*pgxpool.Pool, pgxpool.TraceReleaseData) { l.give() }

func (l *limit) give() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.owed > 0 {
		l.owed--
	} else {
		l.free <- struct{}{}
	}
}

// resize must not overlap with itself.
func (l *limit) resize(size int) {
	for size = min(size, dbpool.MaxSize); l.size < size; l.size++ {
		l.give()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for ; l.size > size; l.size-- {
		select {
		case <-l.free:
		default:
			l.owed++
		}
	}
}
