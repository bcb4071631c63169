// Package telemetry sets up the process's traces, metrics and logs.
package telemetry

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"strings"

	"go.opentelemetry.io/contrib/propagators/autoprop"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	metricnoop "go.opentelemetry.io/otel/metric/noop"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	tracenoop "go.opentelemetry.io/otel/trace/noop"

	"headroom/services/platform/envconfig"
)

// Config says how much is traced and logged. The zero value starts no traces of its own, and logs at info.
type Config struct {
	SampleRate float64
	MaxTraces  int
	// TrustCallers, if it is true before Declare, is also the default of its setting.
	TrustCallers bool
	LogLevel     string
}

// Declare declares the settings.
func (c *Config) Declare(d envconfig.Declarer) {
	d.Float(&c.SampleRate, "trace.sample_rate", 0.1, 0, 1, "Share of new traces to record. A caller's traceparent decides for its own.")
	d.Int(&c.MaxTraces, "trace.max_per_second", 100, 0, 100_000, "Most traces to record in a second, with those that callers ask for. 0 is unlimited.")
	d.Bool(&c.TrustCallers, "trace.trust_callers", c.TrustCallers, "Record every trace that a caller asks for, beyond the cap too. Only for a service that outside clients cannot reach.")
	d.Choice(&c.LogLevel, "log.level", []string{"info", "debug", "warn", "error"}, "The lowest level that is logged. debug adds a line for each request.")
}

// Level returns the lowest level that is logged.
func (c Config) Level() (level slog.Level) {
	_ = level.UnmarshalText([]byte(c.LogLevel)) // an unknown name leaves it at info
	return level
}

// Telemetry owns the global OpenTelemetry providers.
type Telemetry struct {
	// Metrics serves the Prometheus exposition.
	Metrics  http.Handler
	shutdown []func(context.Context) error
}

// Start installs the default logger, and the global providers and propagator as the standard OTEL_*
// variables describe them. A variable with a bad value is logged and ignored: telemetry must not stop
// a service. sampler decides which traces are recorded. Call it once in a process.
func Start(ctx context.Context, service string, sampler sdktrace.Sampler, level slog.Leveler) (*Telemetry, error) {
	FlushLogs() // of the logger that this one replaces
	slog.SetDefault(NewLogger(os.Stderr, service, level))
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { slog.Warn("telemetry failed", "error", err) }))
	otel.SetTextMapPropagator(autoprop.NewTextMapPropagator(propagation.TraceContext{}))
	registry := newRegistry()
	t := &Telemetry{Metrics: exposition(registry)}
	if Disabled() {
		slog.Warn("OTEL_SDK_DISABLED is set, so there are no traces, and /metrics has only the Go runtime's")
		otel.SetTracerProvider(tracenoop.NewTracerProvider())
		otel.SetMeterProvider(metricnoop.NewMeterProvider())
		return t, nil
	}

	res, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", service)), resource.WithFromEnv())
	if err != nil {
		slog.Warn("part of OTEL_RESOURCE_ATTRIBUTES is not key=value, and is ignored", "error", err)
	}
	metrics, err := startMetrics(ctx, res, registry)
	if err != nil {
		return nil, fmt.Errorf("start metrics: %w", err)
	}
	t.shutdown = append(t.shutdown, startTraces(ctx, res, sampler).Shutdown, metrics.Shutdown)
	return t, nil
}

// Disabled reports whether OTEL_SDK_DISABLED is true. Go's SDK does not read it.
func Disabled() bool { return variable("OTEL_SDK_DISABLED") == "true" }

// variable reads one whose value is a word, which the specification allows in any case.
func variable(name string) string { return strings.ToLower(strings.TrimSpace(os.Getenv(name))) }

// Flush sends what is still buffered, and stops the providers.
func (t *Telemetry) Flush(ctx context.Context) (err error) {
	defer FlushLogs()
	for _, shutdown := range t.shutdown {
		err = errors.Join(err, shutdown(ctx))
	}
	return err
}
