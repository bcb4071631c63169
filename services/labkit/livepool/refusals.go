package livepool

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/multitracer"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"
)

const tooManyConnections = "53300" // SQLSTATE

// refusals counts the connections that the server had no room for. When pgxpool is only topping up
// its idle ones, it tells nobody of these.
type refusals struct{ count metric.Int64Counter }

func newRefusals() (refusals, error) {
	count, err := otel.Meter("headroom/dbpool").Int64Counter("headroom.pool.connections_refused",
		metric.WithDescription("Connections that the server had no room for."))
	if err == nil {
		count.Add(context.Background(), 0)
	}
	return refusals{count}, err
}

func (r refusals) watch(c *pgxpool.Config) {
	tracers := multitracer.New(c.ConnConfig.Tracer)
	tracers.ConnectTracers = append(tracers.ConnectTracers, r)
	c.ConnConfig.Tracer = tracers
}

func (refusals) TraceConnectStart(ctx context.Context, _ pgx.TraceConnectStartData) context.Context {
	return ctx
}

func (r refusals) TraceConnectEnd(ctx context.Context, data pgx.TraceConnectEndData) {
	if refusal, ok := errors.AsType[*pgconn.PgError](data.Err); ok && refusal.Code == tooManyConnections {
		r.count.Add(ctx, 1)
	}
}
