// Package livepool is dbpool for the labs. It adds settings that change while the service runs, a slow
// database, a database that drops idle connections, connections that can leak, and two switches that
// each turn off a fix. A real service uses dbpool.
package livepool

import (
	"context"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"headroom/services/platform/dbpool"
	"headroom/services/platform/gate"
)

// Pool sends each caller to a dbpool.Pool that has the latest settings. They all lend the same
// connections, and report to one meter.
type Pool struct {
	gates   *gate.Registry
	leaks   *dbpool.Leaks
	conns   *resizer
	config  atomic.Pointer[Config]
	current atomic.Pointer[dbpool.Pool]

	forgotten forgotten
}

// New is dbpool.New with the faults and switches of c, which needs a Size.
func New(service string, c Config, gates *gate.Registry) (_ *Pool, err error) {
	p := &Pool{gates: gates, leaks: &dbpool.Leaks{}}
	p.config.Store(&c)
	p.conns, err = newResizer(c.shape(), func(shape Config) (*pgxpool.Config, error) {
		config, err := dbpool.PgxConfig(service, shape.Config)
		if err == nil {
			addFaults(config, shape.ServerIdleTimeout, p.config.Load)
		}
		return config, err
	})
	if err != nil {
		return nil, err
	}
	p.Configure(c)
	return p, nil
}

// Configure applies c. A smaller size, and all that needs no new pgxpool, apply at once. The rest follows
// within a second. Calls must not overlap.
func (p *Pool) Configure(c Config) {
	p.config.Store(&c)
	next := dbpool.Over(p.conns, c.Config, p.gates)
	next.Leaks = p.leaks
	p.current.Store(next)
	p.conns.reshape(c.shape())
}

// Current returns the pool that has the settings in force. It follows later changes to the size and to
// the faults, but keeps its timeouts, its queue limit and its leak threshold.
func (p *Pool) Current() *dbpool.Pool { return p.current.Load() }

// Use implements dbpool.DB.
func (p *Pool) Use(ctx context.Context, fn func(context.Context, *pgx.Conn) error) error {
	return p.Current().Use(ctx, fn)
}

// Tx implements dbpool.DB.
func (p *Pool) Tx(ctx context.Context, fn func(context.Context, pgx.Tx) error) error {
	return p.Current().Tx(ctx, fn)
}

// IdempotentTx implements dbpool.DB.
func (p *Pool) IdempotentTx(ctx context.Context, fn func(context.Context, pgx.Tx) error) error {
	return p.Current().IdempotentTx(ctx, fn)
}

// Ready reports whether the database answers and takes writes.
func (p *Pool) Ready(ctx context.Context) error { return p.Current().Ready(ctx) }

// Leaks lists the places that have held a connection past the leak threshold.
func (p *Pool) Leaks() []dbpool.Leak { return p.leaks.List() }

// Close takes back the leaked connections, waits for the other lent ones, and closes them all.
func (p *Pool) Close() {
	p.KeepLeaks(false)
	p.conns.Close()
}
