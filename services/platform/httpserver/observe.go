package httpserver

import (
	"log/slog"
	"maps"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/gin-gonic/gin"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"headroom/services/platform/gate"
)

const scope = "headroom/server"

// An observer gives each request a span, a duration and a debug line, under OpenTelemetry's names.
// otelgin would too, but it builds a span's attributes before it knows whether the trace is sampled,
// and a metric's for every request. On a fast read that was an eighth of the service's CPU.
type observer struct {
	tracer     trace.Tracer
	propagator propagation.TextMapPropagator
	duration   metric.Float64Histogram
	labels     atomic.Pointer[map[exchange][]metric.RecordOption] // copied to add one, so reading takes no lock
}

func newObserver() (*observer, error) {
	duration, err := otel.Meter(scope).Float64Histogram("http.server.request.duration",
		metric.WithUnit("s"), metric.WithDescription("Duration of HTTP server requests."), metric.WithExplicitBucketBoundaries(gate.SecondsBuckets()...))
	o := &observer{tracer: otel.Tracer(scope), propagator: otel.GetTextMapPropagator(), duration: duration}
	o.labels.Store(&map[exchange][]metric.RecordOption{})
	return o, err
}

var serverSpan = []trace.SpanStartOption{trace.WithSpanKind(trace.SpanKindServer)}

func (o *observer) observe(c *gin.Context) {
	began, r := time.Now(), c.Request
	e := exchange{method: knownMethod(r.Method), route: c.FullPath(), tls: r.TLS != nil}
	ctx, span := o.tracer.Start(o.propagator.Extract(r.Context(), carrier{propagation.HeaderCarrier(r.Header)}), e.method, serverSpan...)
	defer span.End()
	c.Request = r.WithContext(ctx)
	c.Next()

	e.status, e.failure = c.Writer.Status(), failure(c, r.Context().Err() != nil)
	seconds := time.Since(began).Seconds()
	o.duration.Record(ctx, seconds, o.labelsOf(e)...)
	slog.LogAttrs(ctx, slog.LevelDebug, "request",
		slog.String("method", e.method), slog.String("route", e.route), slog.Int("status", e.status), slog.Float64("seconds", seconds))
	if e.failure == failureAborted {
		slog.ErrorContext(ctx, "request failed after its answer began", "route", e.route, "bytes", max(c.Writer.Size(), 0), "error", brokenBy(c))
	}
	if span.IsRecording() {
		e.describe(span, c, r)
	}
}

func (o *observer) labelsOf(e exchange) []metric.RecordOption {
	known := o.labels.Load()
	labels, ok := (*known)[e]
	if !ok {
		labels = []metric.RecordOption{metric.WithAttributes(e.attributes()...)}
		more := maps.Clone(*known)
		more[e] = labels
		o.labels.CompareAndSwap(known, &more) // if another was added meanwhile, a later request adds this one
	}
	return labels
}

// carrier spares each request the allocation with which http.Header would capitalise "traceparent".
type carrier struct{ propagation.HeaderCarrier }

func (c carrier) Get(name string) string {
	if name == "traceparent" {
		name = "Traceparent"
	}
	return http.Header(c.HeaderCarrier).Get(name)
}
