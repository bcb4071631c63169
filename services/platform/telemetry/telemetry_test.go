package telemetry_test

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel"

	"headroom/services/platform/telemetry"
)

func start(t *testing.T, c telemetry.Config) *telemetry.Telemetry {
	t.Helper()
	tel, err := telemetry.Start(t.Context(), "shop", c.Sampler(), c.Level())
	require.NoError(t, err)
	return tel
}

func TestLogsCarryTheTraceIDEvenWhenTheTraceIsNotSampled(t *testing.T) {
	start(t, telemetry.Config{})
	ctx, span := otel.Tracer("").Start(t.Context(), "request")
	var out bytes.Buffer
	telemetry.NewLogger(&out, "shop", slog.LevelInfo).With("order", "7").InfoContext(ctx, "paid")

	var record map[string]string
	require.NoError(t, json.Unmarshal(out.Bytes(), &record))
	assert.Subset(t, record, map[string]string{
		"service": "shop", "order": "7",
		"trace_id": span.SpanContext().TraceID().String(), "span_id": span.SpanContext().SpanID().String(),
	})
}

func TestTheSampleRateDecidesOnlyForNewTraces(t *testing.T) {
	start(t, telemetry.Config{})
	unsampled, span := otel.Tracer("").Start(t.Context(), "none")
	assert.False(t, span.IsRecording())

	start(t, telemetry.Config{SampleRate: 1})
	_, span = otel.Tracer("").Start(t.Context(), "all")
	assert.True(t, span.IsRecording())
	_, span = otel.Tracer("").Start(unsampled, "child")
	assert.False(t, span.IsRecording(), "the caller's decision stands")
}

func TestTheCapBoundsNewTracesAndNotTheirChildren(t *testing.T) {
	start(t, telemetry.Config{SampleRate: 1, MaxTraces: 10})
	synctest.Test(t, func(t *testing.T) {
		recorded := 0
		for range 1000 {
			ctx, root := otel.Tracer("").Start(t.Context(), "request")
			_, child := otel.Tracer("").Start(ctx, "query")
			require.Equal(t, root.IsRecording(), child.IsRecording())
			if root.IsRecording() {
				recorded++
			}
		}
		assert.Equal(t, 10, recorded)
	})
}

func TestFlushSendsTheLastSpansToTheCollector(t *testing.T) {
	var batches atomic.Int64
	collector := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { batches.Add(1) }))
	defer collector.Close()
	t.Setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", collector.URL+"/v1/traces")
	tel := start(t, telemetry.Config{SampleRate: 1})
	_, span := otel.Tracer("").Start(t.Context(), "request")
	span.End()

	require.NoError(t, tel.Flush(t.Context()))
	assert.EqualValues(t, 1, batches.Load())
}

func TestRuntimeMetricsAreExported(t *testing.T) {
	text := assert.HTTPBody(start(t, telemetry.Config{}).Metrics.ServeHTTP, http.MethodGet, "/metrics", nil)
	for _, name := range []string{"go_goroutines", "go_threads", "process_open_fds", "process_cpu_seconds_total"} {
		assert.Contains(t, text, "\n"+name+" ")
	}
}

func TestTheLogLevelAppliesAndIsInfoIfUnset(t *testing.T) {
	for name, level := range map[string]slog.Level{"": slog.LevelInfo, "debug": slog.LevelDebug, "error": slog.LevelError} {
		start(t, telemetry.Config{LogLevel: name})
		assert.True(t, slog.Default().Enabled(t.Context(), level), name)
		assert.False(t, slog.Default().Enabled(t.Context(), level-1), name)
	}
}
