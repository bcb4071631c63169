package livepool

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"

	"headroom/services/platform/gate"
)

// idle is long enough for the next caller to ping.
const idle = 1100 * time.Millisecond

func TestAPingThatTakesLongerThanTheAcquireTimeoutCostsNeitherCallerNorConnection(t *testing.T) {
	t.Parallel()
	p := newPool(t)
	c, before := *p.config.Load(), backend(t, p)
	c.AcquireTimeout, c.AddedLatency = 250*time.Millisecond, 300*time.Millisecond
	p.Configure(c)
	time.Sleep(idle)
	assert.Equal(t, before, backend(t, p))
}

func TestADroppedConnectionFailsACallerOnlyWithoutValidation(t *testing.T) {
	t.Parallel()
	p := newPool(t, func(c *Config) { c.ServerIdleTimeout = idle / 2 })
	c, before := *p.config.Load(), backend(t, p)
	time.Sleep(idle)
	assert.NotEqual(t, before, backend(t, p))

	c.SkipValidation = true
	p.Configure(c)
	time.Sleep(idle)
	assert.ErrorAs(t, p.Ready(t.Context()), new(*gate.Rejection))
}

func TestInterruptingAStatementCostsItsConnection(t *testing.T) {
	t.Parallel()
	p := newPool(t)
	c, before := *p.config.Load(), backend(t, p)
	c.InterruptOnCancel = true
	p.Configure(c)
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	assert.ErrorIs(t, p.Use(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		statement := conn.PgConn().Exec(ctx, "SELECT pg_sleep(60)") // returns once it is sent
		leave()
		return errors.Join(statement.Close(), ctx.Err())
	}), context.Canceled)
	assert.NotEqual(t, before, backend(t, p))
}
