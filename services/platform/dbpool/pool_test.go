package dbpool

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/metric/noop"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"headroom/services/platform/gate"
	"headroom/services/platform/testdb"
)

// ample is a time that no sound test uses up.
const ample = 10 * time.Second

// newPool returns a pool of one connection, with limits that a test meets only if it lowers them.
func newPool(t *testing.T, adjust ...func(*Config)) *Pool {
	t.Helper()
	c := Config{URL: testdb.URL(t), Size: 1, AcquireTimeout: ample, StatementTimeout: ample, ValidationTimeout: ample, Lifetime: time.Hour}
	for _, f := range adjust {
		f(&c)
	}
	return open(t, c)
}

func newGates(t *testing.T) *gate.Registry {
	gates, err := gate.NewRegistry(noop.NewMeterProvider())
	require.NoError(t, err)
	return gates
}

func open(t *testing.T, c Config) *Pool {
	t.Helper()
	p, err := New("test", c, newGates(t))
	require.NoError(t, err)
	t.Cleanup(p.Close)
	return p
}

func exec(ctx context.Context, p *Pool, sql string) error {
	return p.Use(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sql)
		return err
	})
}

func number(t *testing.T, p *Pool, sql string) (n int) {
	t.Helper()
	assert.NoError(t, p.Use(t.Context(), func(ctx context.Context, conn *pgx.Conn) error { return conn.QueryRow(ctx, sql).Scan(&n) }))
	return n
}

// backend tells one connection from another.
func backend(t *testing.T, p *Pool) int { return number(t, p, "SELECT pg_backend_pid()") }

// hold keeps a connection until the test ends.
func hold(t *testing.T, p *Pool) {
	_, _, slot, err := p.acquire(t.Context())
	require.NoError(t, err)
	t.Cleanup(slot.Release)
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

func TestAFullPoolShedsAfterTheAcquireTimeoutAndStaysReady(t *testing.T) {
	p := newPool(t)
	hold(t, p)
	p.config.AcquireTimeout = 10 * time.Millisecond // only now, so that connecting could take its time
	assertRejected(t, gate.WaitExceeded, exec(t.Context(), p, "SELECT"))
	assert.NoError(t, p.Ready(t.Context()))
}

func TestWaitersAreCountedAndBounded(t *testing.T) {
	p := newPool(t, func(c *Config) { c.QueueLimit = 3 })
	hold(t, p)
	ctx, leave := context.WithCancel(t.Context())
	var waiters sync.WaitGroup
	for range 3 {
		waiters.Go(func() { assert.ErrorIs(t, exec(ctx, p, "SELECT"), context.Canceled) })
	}
	until(t, func() bool { return p.meter.Stats().Waiting == 3 })
	assertRejected(t, gate.QueueFull, exec(ctx, p, "SELECT"))
	leave()
	waiters.Wait()
	assert.Zero(t, p.meter.Stats().Waiting)
}

func TestAConnectionThatTheServerHasNoRoomForIsCounted(t *testing.T) {
	reader := sdkmetric.NewManualReader()
	refused, err := sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader)).Meter("").Int64Counter("refused")
	require.NoError(t, err)
	tracer := newTracer()
	tracer.refused = refused
	for _, err := range []error{nil, assert.AnError, &pgconn.PgError{Code: "28P01"}, fmt.Errorf("connect: %w", &pgconn.PgError{Code: "53300"})} {
		tracer.TraceConnectEnd(t.Context(), pgx.TraceConnectEndData{Err: err})
	}
	var got metricdata.ResourceMetrics
	require.NoError(t, reader.Collect(t.Context(), &got))
	assert.EqualValues(t, 1, got.ScopeMetrics[0].Metrics[0].Data.(metricdata.Sum[int64]).DataPoints[0].Value)
}

func TestADatabaseThatRefusesConnectionsIsNotReady(t *testing.T) {
	p := newPool(t, func(c *Config) { c.URL = strings.Replace(c.URL, "/test_", "/absent_", 1) })
	assertRejected(t, gate.Unavailable, p.Ready(t.Context()))
}

func TestALeakReportNamesTheHoldersLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	file, err := os.Create(path)
	require.NoError(t, err)
	defer file.Close()
	log.SetOutput(file)
	defer log.SetOutput(os.Stderr)
	logged := func() string { text, _ := os.ReadFile(path); return string(text) }

	p := newPool(t, func(c *Config) { c.LeakThreshold = 10 * time.Millisecond })
	_, _, line, _ := runtime.Caller(0)
	require.NoError(t, p.IdempotentTx(t.Context(), func(context.Context, pgx.Tx) error {
		until(t, func() bool { return strings.Contains(logged(), "possible connection leak") })
		return nil
	}))
	assert.Contains(t, logged(), fmt.Sprintf("pool_test.go:%d", line+1))
	assert.Contains(t, p.Leaks.List()[0].Stack[0], fmt.Sprintf("pool_test.go:%d", line+1))
}

func TestValidationReplacesAConnectionKilledWhileIdle(t *testing.T) {
	t.Parallel()
	p := newPool(t)
	killed := backend(t, p)
	other, err := pgx.Connect(t.Context(), p.config.URL)
	require.NoError(t, err)
	defer other.Close(t.Context())
	_, err = other.Exec(t.Context(), "SELECT pg_terminate_backend($1)", killed)
	require.NoError(t, err)

	time.Sleep(1100 * time.Millisecond) // only a connection that has been idle for a second is pinged
	assert.NotEqual(t, killed, backend(t, p))
}

func TestAConnectionRetiresAtItsLifetimeAndNoCallerNotices(t *testing.T) {
	t.Parallel()
	p := newPool(t, func(c *Config) { c.Lifetime = 500 * time.Millisecond })
	first := backend(t, p)
	until(t, func() bool { return backend(t, p) != first })
}
