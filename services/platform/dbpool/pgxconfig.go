package dbpool

import (
	"context"
	"fmt"
	"log/slog"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/pgxpool"

	"headroom/services/platform/envconfig"
)

// PgxConfig returns what New gives to pgxpool. For what a URL cannot say, such as a dialer or custom
// types, add to it, open the pgxpool and call Over. Wrap the functions that are set already: the
// Pool relies on them.
func PgxConfig(service string, c Config) (*pgxpool.Config, error) {
	c = c.withDefaults()
	config, err := parseURL(c.URL)
	if err != nil {
		return nil, fmt.Errorf("the database URL: %w", err)
	}
	config.MaxConns = int32(c.Size)
	config.MinConns, config.MinIdleConns = int32(c.MinIdle), int32(c.MinIdle)
	config.MaxConnLifetime, config.MaxConnLifetimeJitter = c.Lifetime, c.LifetimeJitter
	config.HealthCheckPeriod = time.Second // only the health check refills idle connections
	config.ShouldPing = markIfIdle
	if !c.NeverWrites {
		config.PrepareConn = fitToWrite
	}
	opened := counter("headroom.pool.connections_opened", "Connections opened. A steady rise is churn.")
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		conn.PgConn().CustomData()[openedKey] = time.Now()
		opened.Add(ctx, 1)
		return nil
	}

	config.ConnConfig.Tracer = newTracer()
	config.ConnConfig.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return finishStatement{conn.Conn(), c.StatementTimeout}
	}
	session := config.ConnConfig.RuntimeParams
	session["application_name"] = service
	if !BehindPooler(config) {
		session["default_transaction_isolation"] = "read committed"
		session["statement_timeout"] = strconv.FormatInt(c.StatementTimeout.Milliseconds(), 10)
	}

	slog.Info("opening a database pool", "size", c.Size, "min_idle", c.MinIdle, "behind_pooler", BehindPooler(config))
	if poolParameter.MatchString(c.URL) {
		slog.Warn("the pool.* settings override pool_max_conns and the URL's other pool_* parameters",
			"size", c.Size, "variable", envconfig.Variable(service+".pool.size"))
	}
	return config, nil
}

// BehindPooler reports whether the URL names a pooler such as PgBouncer. It says so by giving up
// pgx's prepared statements.
func BehindPooler(config *pgxpool.Config) bool {
	return config.ConnConfig.DefaultQueryExecMode != pgx.QueryExecModeCacheStatement
}
