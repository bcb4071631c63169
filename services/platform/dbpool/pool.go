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
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/exaring/otelpgx"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/pgxpool"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"

	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
)

const scope = "headroom/dbpool"

// Pool lends PostgreSQL connections.
type Pool struct {
	base *pgxpool.Config
	// sharedSessions is true behind a pooler such as PgBouncer, where nothing may be set on a session.
	sharedSessions bool

	config atomic.Pointer[Config]
	source Source

	meter  *gate.Meter
	pings  metric.Int64Counter
	leaks  metric.Int64Counter
	onLeak func(stack []string)
}

// Hooks are a service's own additions to a pool. Each may be nil.
type Hooks struct {
	// Adjust is for what a URL cannot say: a dialer, a password that rotates, custom types. It should
	// wrap the functions that are set already, and not drop them.
	Adjust func(*pgxpool.Config)
	// Source takes the place of the one pgxpool, as to replace it while the service runs.
	Source func(Opener, Shape) (Source, error)
	// OnLeak gets the stack of each borrower that passes the leak threshold.
	OnLeak func(stack []string)
}

// New returns a pool whose connections show in pg_stat_activity under the name of the service.
// It connects in the background, so it does not fail when the database is down.
func New(service string, c Config, gates *gate.Registry) (*Pool, error) {
	return NewWith(service, c, gates, Hooks{})
}

// NewWith is New with hooks.
func NewWith(service string, c Config, gates *gate.Registry, hooks Hooks) (*Pool, error) {
	if gates == nil {
		return nil, errors.New("a pool needs a gate.Registry")
	}
	base, err := parseURL(c.URL)
	if err != nil {
		return nil, fmt.Errorf("the database URL: %w", err)
	}
	meter := otel.Meter(scope)
	opened, errOpened := meter.Int64Counter("headroom.pool.connections_opened", metric.WithDescription("Connections opened. A steady rise is churn."))
	leaks, errLeaks := meter.Int64Counter("headroom.pool.leaks", metric.WithDescription("Connections held past the leak threshold."))
	pings, errPings := meter.Int64Counter("headroom.pool.pings", metric.WithDescription("Idle connections pinged before being lent."))
	if err := errors.Join(errOpened, errLeaks, errPings); err != nil {
		return nil, err
	}
	leaks.Add(context.Background(), 0)
	pings.Add(context.Background(), 0)

	p := &Pool{base: base, meter: gates.MeterFor(c.gate()), leaks: leaks, pings: pings, onLeak: hooks.OnLeak}
	// Giving up pgx's prepared statements is how a URL says that it names a pooler.
	p.sharedSessions = base.ConnConfig.DefaultQueryExecMode != pgx.QueryExecModeCacheStatement
	c = p.Configure(c)

	base.ConnConfig.RuntimeParams["application_name"] = service
	base.ConnConfig.Tracer = tracer{otelpgx.NewTracer(otelpgx.WithDisableAcquireTracer(), otelpgx.WithDisableConnectionDetailsInAttributes())}
	base.ConnConfig.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler { return finishStatement{p, conn.Conn()} }
	base.HealthCheckPeriod = time.Second // only the health check refills idle connections
	base.PrepareConn = p.fitToLend
	base.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		conn.PgConn().CustomData()[openedKey] = time.Now()
		opened.Add(ctx, 1)
		return nil
	}
	base.ShouldPing = markIfIdle
	if hooks.Adjust != nil {
		hooks.Adjust(base)
	}
	if hooks.Source == nil {
		hooks.Source = openSingle
	}
	if p.source, err = hooks.Source(p.open, c.Shape); err != nil {
		return nil, fmt.Errorf("build the pool: %w", err)
	}
	slog.Info("opened the database pool", "size", c.Size, "min_idle", c.idle(), "behind_pooler", p.sharedSessions)
	if poolParameter.MatchString(c.URL) {
		slog.Warn("the pool.* settings override pool_max_conns and the URL's other pool_* parameters",
			"size", c.Size, "variable", envconfig.Variable(service+".pool.size"))
	}
	return p, nil
}

// Configure applies c and returns it with its defaults. Only a Hooks.Source can follow a change of Shape.
func (p *Pool) Configure(c Config) Config {
	c = c.withDefaults()
	p.config.Store(&c)
	p.meter.SetLimit(c.Size)
	return c
}

// Close waits for lent connections to come back, and closes them all.
func (p *Pool) Close() { p.source.Close() }
