package livepool

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"

	"headroom/services/platform/gate"
)

func TestARunOfPatchesSharesItsConnections(t *testing.T) {
	t.Parallel()
	for name, patch := range map[string]func(*Config, int){
		"size":              func(c *Config, n int) { c.Size = 2 + n },
		"lifetime":          func(c *Config, n int) { c.Lifetime = time.Hour + time.Duration(n) },
		"statement timeout": func(c *Config, n int) { c.StatementTimeout = ample + time.Duration(n) },
	} {
		p, backends := newPool(t), map[int]bool{}
		began := time.Now()
		for n := range 100 {
			reconfigure(p, func(c *Config) { patch(c, n) })
			backends[backend(t, p)] = true
		}
		assert.LessOrEqual(t, len(backends), 2+int(time.Since(began)/rebuildEvery), name)
		until(t, func() bool { return p.conns.pool.Load().shape == p.config.Load().shape() })
	}
}

func TestASmallerSizeAppliesAtOnceEvenToSlotsInUse(t *testing.T) {
	p := newPool(t, func(c *Config) { c.Size = 3 })
	hold(t, p)
	assert.NoError(t, p.Use(t.Context(), func(context.Context, *pgx.Conn) error {
		reconfigure(p, func(c *Config) { c.Size, c.AcquireTimeout = 1, 50*time.Millisecond })
		return nil
	}))
	assertRejected(t, gate.WaitExceeded, exec(t.Context(), p, "SELECT"))
}

func TestResizingUnderLoadLosesNoCaller(t *testing.T) {
	p := newPool(t)
	ctx, stop := context.WithCancel(t.Context())
	var served atomic.Int64
	var callers sync.WaitGroup
	for range 12 {
		callers.Go(func() {
			for ctx.Err() == nil && assert.NoError(t, exec(context.Background(), p, "SELECT pg_sleep(0.001)")) {
				served.Add(1)
			}
		})
	}
	for _, size := range []int{4, 2, 6, 1, 3} {
		reconfigure(p, func(c *Config) { c.Size, c.MinIdle = size, 2 })
		goal := served.Load() + 24
		until(t, func() bool { return served.Load() >= goal })
	}
	stop()
	callers.Wait()
	assert.Empty(t, p.meter.Stats().Rejections)
	assert.Equal(t, 3, p.meter.Stats().Limit)
	until(t, func() bool {
		return number(t, p, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'test'") <= 3
	})
}

func TestAWaiterMovesToABiggerPoolWhileTheOldOneIsStillHeld(t *testing.T) {
	p := newPool(t)
	hold(t, p)
	done := make(chan error)
	go func() { done <- exec(t.Context(), p, "SELECT") }()
	until(t, func() bool { return p.meter.Stats().Waiting == 1 })
	reconfigure(p, func(c *Config) { c.Size = 2 })
	assert.NoError(t, <-done)
}

func TestAChangeThatPgxpoolDoesNotSeeKeepsTheConnections(t *testing.T) {
	p := newPool(t)
	before := backend(t, p)
	reconfigure(p, func(c *Config) { c.AcquireTimeout, c.QueueLimit, c.LeakThreshold = time.Minute, 9, time.Minute })
	assert.Equal(t, p.conns.pool.Load().shape, *p.conns.shape.Load(), "no new pgxpool is due")
	assert.Equal(t, before, backend(t, p))
}
