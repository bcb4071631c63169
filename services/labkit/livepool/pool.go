// Package livepool is dbpool for the labs. It adds resizing while the service runs, a list of leaks, a slow
// database, a database that drops idle connections, and two switches that each turn off a fix.
// A real service uses dbpool.
package livepool

import (
	"context"
	"net"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/pgxpool"

	"headroom/services/labkit/fault"
	"headroom/services/platform/dbpool"
	"headroom/services/platform/gate"
)

// Pool is a dbpool.Pool that can be resized and broken while it runs.
type Pool struct {
	*dbpool.Pool
	config  atomic.Pointer[Config]
	resizer resizer
	leaks   leakCounts
	refused refusals
}

// New is dbpool.New with the faults and switches of c.
func New(service string, c Config, gates *gate.Registry) (_ *Pool, err error) {
	p := &Pool{}
	p.config.Store(&c)
	if p.refused, err = newRefusals(); err != nil {
		return nil, err
	}
	hooks := dbpool.Hooks{Adjust: p.adjust, Source: p.resizer.start, OnLeak: p.leaks.add}
	if p.Pool, err = dbpool.NewWith(service, c.base(), gates, hooks); err != nil {
		return nil, err
	}
	return p, nil
}

// Configure applies c. A smaller size, and all that is outside the Shape, apply at once. The rest follows
// within a second. Calls must not overlap.
func (p *Pool) Configure(c Config) {
	p.config.Store(&c)
	p.resizer.reshape(p.Pool.Configure(c.base()).Shape)
}

func (p *Pool) adjust(c *pgxpool.Config) {
	p.refused.watch(c)
	p.addLatency(c)
	p.skipValidation(c)
	p.interruptOnCancel(c)
}

func (p *Pool) addLatency(c *pgxpool.Config) {
	c.ConnConfig.DialFunc = fault.Distant(c.ConnConfig.DialFunc, func() time.Duration { return p.config.Load().AddedLatency })
}

func (p *Pool) skipValidation(c *pgxpool.Config) {
	validate := c.ShouldPing
	c.ShouldPing = func(ctx context.Context, conn pgxpool.ShouldPingParams) bool {
		return !p.config.Load().SkipValidation && validate(ctx, conn)
	}
}

func (p *Pool) interruptOnCancel(c *pgxpool.Config) {
	build := c.ConnConfig.BuildContextWatcherHandler
	c.ConnConfig.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler { return interrupter{build(conn), p, conn.Conn()} }
}

// interrupter cuts a statement whose caller has left, as pgx does by itself.
type interrupter struct {
	ctxwatch.Handler
	pool *Pool
	conn net.Conn
}

func (i interrupter) HandleCancel(ctx context.Context) {
	if i.pool.config.Load().InterruptOnCancel {
		_ = i.conn.SetDeadline(time.Now()) // fails only on a closed connection
		return
	}
	i.Handler.HandleCancel(ctx)
}
