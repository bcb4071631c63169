// Command order-stock is an order read as a team would usually instrument it: gin and pgxpool with stock
// otelgin and otelpgx. `make bench` measures the reference against it. It has no limits, so do not copy it.
package main

import (
	"context"
	"errors"
	"log"
	"os"

	"github.com/exaring/otelpgx"
	"go.opentelemetry.io/contrib/instrumentation/github.com/gin-gonic/gin/otelgin"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/exporters/prometheus"
	"go.opentelemetry.io/otel/propagation"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"headroom/services/order/baseline"
)

// sampleRate is the reference's default. The SDK's own is every trace, which would make this easier to beat.
const sampleRate = 0.1

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: order-stock ADDRESS")
	}
	log.Fatal(serve(context.Background(), os.Args[1]))
}

func serve(ctx context.Context, addr string) error {
	spans, spansErr := otlptracehttp.New(ctx)
	metrics, metricsErr := prometheus.New()
	if err := errors.Join(spansErr, metricsErr); err != nil {
		return err
	}
	otel.SetTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithBatcher(spans), sdktrace.WithSampler(sdktrace.ParentBased(sdktrace.TraceIDRatioBased(sampleRate)))))
	otel.SetMeterProvider(sdkmetric.NewMeterProvider(sdkmetric.WithReader(metrics)))
	otel.SetTextMapPropagator(propagation.TraceContext{})
	return baseline.Serve(ctx, addr, os.Getenv("ORDER_DATABASE_URL"), otelpgx.NewTracer(), otelgin.Middleware("order"))
}
