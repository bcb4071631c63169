package dbpool

import (
	"context"
	"errors"
	"time"

	"github.com/exaring/otelpgx"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"go.opentelemetry.io/otel/metric"
)

const tooManyConnections = "53300" // SQLSTATE

// tracer is the SQL tracer. It also notes when each statement began, and counts the connections that
// the server had no room for. When pgxpool is only topping up its idle ones, it tells nobody of those.
type tracer struct {
	*otelpgx.Tracer
	refused metric.Int64Counter
}

func newTracer() tracer {
	return tracer{
		Tracer:  otelpgx.NewTracer(otelpgx.WithDisableAcquireTracer(), otelpgx.WithDisableConnectionDetailsInAttributes()),
		refused: counter("headroom.pool.connections_refused", "Connections that the server had no room for."),
	}
}

func (t tracer) TraceConnectEnd(ctx context.Context, data pgx.TraceConnectEndData) {
	if refusal, ok := errors.AsType[*pgconn.PgError](data.Err); ok && refusal.Code == tooManyConnections {
		t.refused.Add(ctx, 1)
	}
	t.Tracer.TraceConnectEnd(ctx, data)
}

type beganKey struct{}

func (t tracer) TraceQueryStart(ctx context.Context, conn *pgx.Conn, data pgx.TraceQueryStartData) context.Context {
	*statementsBegun(conn)++
	return t.Tracer.TraceQueryStart(context.WithValue(ctx, beganKey{}, time.Now()), conn, data)
}

func (t tracer) TraceBatchStart(ctx context.Context, conn *pgx.Conn, data pgx.TraceBatchStartData) context.Context {
	*statementsBegun(conn)++
	return t.Tracer.TraceBatchStart(context.WithValue(ctx, beganKey{}, time.Now()), conn, data)
}
