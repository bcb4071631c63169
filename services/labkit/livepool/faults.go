package livepool

import (
	"context"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/pgxpool"

	"headroom/services/labkit/fault"
	"headroom/services/platform/dbpool"
)

// addFaults gives c the server's idle timeout, and the faults and switches that follow live.
func addFaults(c *pgxpool.Config, serverIdleTimeout time.Duration, live func() *Config) {
	if session := c.ConnConfig.RuntimeParams; serverIdleTimeout > 0 && !dbpool.BehindPooler(c) {
		session["options"] = strings.TrimSpace(fmt.Sprint(session["options"], " -c idle_session_timeout=", serverIdleTimeout.Milliseconds()))
	}
	c.ConnConfig.DialFunc = fault.Distant(c.ConnConfig.DialFunc, func() time.Duration { return live().AddedLatency })

	validate := c.ShouldPing
	c.ShouldPing = func(ctx context.Context, conn pgxpool.ShouldPingParams) bool {
		return !live().SkipValidation && validate(ctx, conn)
	}

	finishStatement := c.ConnConfig.BuildContextWatcherHandler
	c.ConnConfig.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return interrupter{finishStatement(conn), conn.Conn(), live}
	}
}

// interrupter cuts a statement whose caller has left, as pgx does by itself.
type interrupter struct {
	ctxwatch.Handler
	conn net.Conn
	live func() *Config
}

func (i interrupter) HandleCancel(ctx context.Context) {
	if i.live().InterruptOnCancel {
		_ = i.conn.SetDeadline(time.Now()) // fails only on a closed connection
		return
	}
	i.Handler.HandleCancel(ctx)
}
