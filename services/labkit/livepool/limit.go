package livepool

import (
	"context"
	"sync"
	"time"

	"headroom/services/platform/dbpool"
)

const maxSize = dbpool.MaxSize

// limit is a first come, first served semaphore that can be resized, which pgxpool's own cannot.
type limit struct {
	free chan struct{} // of capacity maxSize

	mu   sync.Mutex
	size int
	owed int // slots that were in use when a smaller size took them away
}

func (l *limit) take(ctx context.Context, until time.Time) error {
	select {
	case <-l.free: // the usual case needs no timer
		return nil
	default:
	}
	select {
	case <-l.free:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(time.Until(until)):
		return context.DeadlineExceeded
	}
}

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
	for size = min(size, maxSize); l.size < size; l.size++ {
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
