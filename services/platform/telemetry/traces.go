package telemetry

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/contrib/exporters/autoexport"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

// standardSamplers are the values of OTEL_TRACES_SAMPLER that the SDK builds by itself.
var standardSamplers = []string{"always_on", "always_off", "traceidratio"}

// startTraces exports spans only if the standard variables name a collector or an exporter. The
// batcher drops spans when its queue is full, so a slow or dead collector never holds up a request.
func startTraces(ctx context.Context, res *resource.Resource, sampler sdktrace.Sampler) *sdktrace.TracerProvider {
	options := []sdktrace.TracerProviderOption{sdktrace.WithResource(res)}
	if name := variable("OTEL_TRACES_SAMPLER"); slices.Contains(standardSamplers, strings.TrimPrefix(name, "parentbased_")) {
		slog.Info("OTEL_TRACES_SAMPLER replaces the trace.* settings", "sampler", name)
	} else {
		options = append(options, sdktrace.WithSampler(sampler))
	}
	if exporter, err := newSpanExporter(ctx); err != nil {
		otel.Handle(err)
	} else if exporter != nil {
		var batching []sdktrace.BatchSpanProcessorOption
		if variable("OTEL_BSP_SCHEDULE_DELAY") == "" {
			batching = append(batching, sdktrace.WithBatchTimeout(time.Second))
		}
		options = append(options, sdktrace.WithBatcher(exporter, batching...))
	}
	provider := sdktrace.NewTracerProvider(options...)
	otel.SetTracerProvider(provider)
	return provider
}

// newSpanExporter returns nil if there is nowhere to send spans.
func newSpanExporter(ctx context.Context) (sdktrace.SpanExporter, error) {
	exporter := variable("OTEL_TRACES_EXPORTER")
	collector := cmp.Or(variable("OTEL_EXPORTER_OTLP_ENDPOINT"), variable("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"))
	if exporter == "none" || exporter == "" && collector == "" {
		return nil, nil
	}
	chosen, err := autoexport.NewSpanExporter(ctx)
	if err != nil && collector != "" {
		slog.Warn("the exporter or protocol is unknown, so traces go over OTLP/HTTP", "error", err)
		return otlptracehttp.New(ctx)
	}
	return chosen, err
}
