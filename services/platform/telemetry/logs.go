package telemetry

import (
	"context"
	"io"
	"log/slog"

	"go.opentelemetry.io/otel/trace"
)

const traceKey, spanKey = "trace_id", "span_id"

// NewLogger returns a JSON logger that adds the trace and span ids of a record's context, and sums up
// repeated warnings and errors. Call FlushLogs before the process exits.
func NewLogger(w io.Writer, service string, level slog.Leveler) *slog.Logger {
	return slog.New(logHandler{slog.NewJSONHandler(w, &slog.HandlerOptions{Level: level}), newRepeats()}).With("service", service)
}

// FlushLogs writes the counts of repeated lines that the default logger still holds.
func FlushLogs() {
	if h, ok := slog.Default().Handler().(logHandler); ok {
		h.repeats.flush()
	}
}

// LogEveryRepeat stops the default logger from summing up.
func LogEveryRepeat() {
	if h, ok := slog.Default().Handler().(logHandler); ok {
		h.repeats.off.Store(true)
	}
}

type logHandler struct {
	slog.Handler
	repeats *repeats
}

func (h logHandler) Handle(ctx context.Context, r slog.Record) error {
	if span := trace.SpanContextFromContext(ctx); span.IsValid() {
		r.AddAttrs(slog.String(traceKey, span.TraceID().String()), slog.String(spanKey, span.SpanID().String()))
	}
	if h.repeats.absorb(h.Handler, r) {
		return nil
	}
	return h.Handler.Handle(ctx, r)
}

func (h logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return logHandler{h.Handler.WithAttrs(attrs), h.repeats}
}

func (h logHandler) WithGroup(name string) slog.Handler {
	return logHandler{h.Handler.WithGroup(name), h.repeats}
}
