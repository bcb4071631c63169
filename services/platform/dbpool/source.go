package dbpool

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

// Source is where a Pool gets its connections.
type Source interface {
	Acquire(ctx context.Context, until time.Time) (*pgxpool.Conn, error)
	Release(*pgxpool.Conn)
	Close()
}

// Opener opens a pgxpool of a given Shape.
type Opener func(Shape) (*pgxpool.Pool, error)

// single is the usual Source.
type single struct{ *pgxpool.Pool }

func openSingle(open Opener, s Shape) (Source, error) {
	pool, err := open(s)
	return single{pool}, err
}

func (s single) Acquire(ctx context.Context, until time.Time) (*pgxpool.Conn, error) {
	ctx, cancel := context.WithDeadline(ctx, until)
	defer cancel()
	return s.Pool.Acquire(ctx)
}

func (single) Release(conn *pgxpool.Conn) { conn.Release() }

func (p *Pool) open(s Shape) (*pgxpool.Pool, error) {
	config := p.base.Copy()
	config.MaxConns = int32(s.Size)
	config.MinConns, config.MinIdleConns = int32(s.idle()), int32(s.idle())
	config.MaxConnLifetime, config.MaxConnLifetimeJitter = s.Lifetime, s.LifetimeJitter
	if session := config.ConnConfig.RuntimeParams; !p.sharedSessions {
		session["default_transaction_isolation"] = "read committed"
		session["statement_timeout"] = strconv.FormatInt(s.StatementTimeout.Milliseconds(), 10)
		if s.SessionOptions != "" {
			session["options"] = strings.TrimSpace(session["options"] + " " + s.SessionOptions)
		}
	}
	return pgxpool.NewWithConfig(context.Background(), config)
}
