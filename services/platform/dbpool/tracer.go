package dbpool

import (
	"context"
	"time"

	"github.com/exaring/otelpgx"
	"github.com/jackc/pgx/v5"
)

// tracer is the SQL tracer. It also notes when each statement began.
type tracer struct{ *otelpgx.Tracer }

type beganKey struct{}

func (t tracer) TraceQueryStart(ctx context.Context, conn *pgx.Conn, data pgx.TraceQueryStartData) context.Context {
	return t.Tracer.TraceQueryStart(context.WithValue(ctx, beganKey{}, time.Now()), conn, data)
}

func (t tracer) TraceBatchStart(ctx context.Context, conn *pgx.Conn, data pgx.TraceBatchStartData) context.Context {
	return t.Tracer.TraceBatchStart(context.WithValue(ctx, beganKey{}, time.Now()), conn, data)
}
