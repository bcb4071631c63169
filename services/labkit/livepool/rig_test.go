package livepool

import (
	"context"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/metric/noop"
	"go.uber.org/goleak"

	"headroom/services/labkit/harness/localpg/pgtest"
	"headroom/services/platform/dbpool"
	"headroom/services/platform/gate"
)

type withPostgres struct{ *testing.M }

func (m withPostgres) Run() int { return pgtest.Main(m.M) }

func TestMain(m *testing.M) { goleak.VerifyTestMain(withPostgres{m}) }

// ample is a time that no sound test uses up.
const ample = 10 * time.Second

type pool struct {
	*Pool
	meter *gate.Meter
}

// newPool returns a pool of one connection, with limits that a test meets only if it lowers them.
func newPool(t *testing.T, adjust ...func(*Config)) pool {
	t.Helper()
	c := Config{Config: dbpool.Config{
		URL: pgtest.URL(t), AcquireTimeout: ample, Size: 1, StatementTimeout: ample, ValidationTimeout: ample, Lifetime: time.Hour,
	}}
	for _, f := range adjust {
		f(&c)
	}
	gates, err := gate.NewRegistry(noop.NewMeterProvider())
	require.NoError(t, err)
	p, err := New("test", c, gates)
	require.NoError(t, err)
	t.Cleanup(p.Close)
	return pool{p, gates.Meter("db")}
}

func reconfigure(p pool, adjust func(*Config)) {
	c := *p.config.Load()
	adjust(&c)
	p.Configure(c)
}

func exec(ctx context.Context, p pool, sql string) error {
	return p.Use(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sql)
		return err
	})
}

func number(t *testing.T, p pool, sql string) (n int) {
	t.Helper()
	assert.NoError(t, p.Use(t.Context(), func(ctx context.Context, conn *pgx.Conn) error { return conn.QueryRow(ctx, sql).Scan(&n) }))
	return n
}

// backend tells one connection from another.
func backend(t *testing.T, p pool) int { return number(t, p, "SELECT pg_backend_pid()") }

// hold keeps a connection until the test ends.
func hold(t *testing.T, p pool) {
	go func() {
		assert.NoError(t, p.Use(t.Context(), func(ctx context.Context, _ *pgx.Conn) error { <-ctx.Done(); return nil }))
	}()
	until(t, func() bool { return p.meter.Stats().InUse == 1 })
}

func until(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, ample, 2*time.Millisecond)
}

func assertRejected(t *testing.T, reason gate.Reason, err error) {
	t.Helper()
	var rejection *gate.Rejection
	require.ErrorAs(t, err, &rejection)
	assert.Equal(t, gate.Rejection{Resource: "db", Reason: reason}, *rejection)
}
