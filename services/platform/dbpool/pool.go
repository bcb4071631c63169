// Package dbpool is pgxpool with what users of HikariCP expect: an acquire timeout, a count of
// waiters, hold times and leak reports. It reports as a gate.
//
// A connection is lent only for the length of a function, so it cannot be forgotten. It can still be
// held for too long, and the leak report says by whom.
package dbpool

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"

	"headroom/services/platform/gate"
)

const scope = "headroom/dbpool"

// Pool lends PostgreSQL connections.
type Pool struct {
	// Leaks has the places that have held a connection past the leak threshold.
	Leaks *Leaks

	config Config
	conns  Connections
	// sharedSessions is true behind a pooler such as PgBouncer, where nothing may be set on a session.
	sharedSessions bool

	meter        *gate.Meter
	pings, leaks metric.Int64Counter
}

// Connections is what a Pool needs of a *pgxpool.Pool. It is an interface so that a service can replace
// its pgxpool, whose size and credentials are fixed, under callers who are already waiting.
type Connections interface {
	Acquire(context.Context) (*pgxpool.Conn, error)
	Config() *pgxpool.Config
	Close()
}

// New returns a pool whose connections show in pg_stat_activity under the name of the service.
// It connects in the background, so it does not fail when the database is down.
func New(service string, c Config, gates *gate.Registry) (*Pool, error) {
	if gates == nil {
		return nil, errors.New("a pool needs a gate.Registry")
	}
	config, err := PgxConfig(service, c)
	if err != nil {
		return nil, err
	}
	conns, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		return nil, fmt.Errorf("build the pool: %w", err)
	}
	return Over(conns, c, gates), nil
}

// Over is New for connections that the caller has opened from PgxConfig.
func Over(conns Connections, c Config, gates *gate.Registry) *Pool {
	p := &Pool{
		Leaks:          &Leaks{},
		config:         c.withDefaults(),
		conns:          conns,
		sharedSessions: BehindPooler(conns.Config()),
		meter:          gates.Add(c.Gate()),
		pings:          counter("headroom.pool.pings", "Idle connections pinged before being lent."),
		leaks:          counter("headroom.pool.leaks", "Connections held past the leak threshold."),
	}
	p.meter.SetLimit(p.config.Size)
	return p
}

// Close waits for lent connections to come back, and closes them all.
func (p *Pool) Close() { p.conns.Close() }

// counter is reported from zero, or rate() would miss its first rise.
func counter(name, help string) metric.Int64Counter {
	c, err := otel.Meter(scope).Int64Counter(name, metric.WithDescription(help))
	if err != nil { // the counter still works
		otel.Handle(err)
	}
	c.Add(context.Background(), 0)
	return c
}
