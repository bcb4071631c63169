package telemetry_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/propagation"

	"headroom/services/platform/telemetry"
)

// work makes a span and a count under the given variables. It returns what the collector got on
// each path, and what /metrics said.
func work(t *testing.T, sampleRate float64, variables string) (collected map[string]string, exposed string) {
	var mu sync.Mutex
	collected = map[string]string{}
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		collected[r.URL.Path] += string(body)
	}))
	defer collector.Close()
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.URL)
	for entry := range strings.FieldsSeq(variables) {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	tel := start(t, telemetry.Config{SampleRate: sampleRate})
	_, span := otel.Tracer("").Start(t.Context(), "a-span")
	span.End()
	counter, err := otel.Meter("").Int64Counter("sales")
	require.NoError(t, err)
	counter.Add(t.Context(), 1)
	exposed = assert.HTTPBody(tel.Metrics.ServeHTTP, http.MethodGet, "/metrics", nil)
	require.NoError(t, tel.Flush(t.Context()))
	return collected, exposed
}

func TestTheStandardVariablesDecideWhatIsSent(t *testing.T) {
	for _, c := range []struct {
		variables       string
		sampleRate      float64
		traced, counted bool
	}{
		{"OTEL_SDK_DISABLED=true", 1, false, false},
		{"OTEL_SDK_DISABLED=TRUE", 1, false, false},
		{"OTEL_SDK_DISABLED=1", 1, true, true},
		{"OTEL_TRACES_SAMPLER=always_off", 1, false, true},
		{"OTEL_TRACES_SAMPLER=Always_On", 0, true, true},
		{"OTEL_TRACES_SAMPLER=parentbased_traceidratio OTEL_TRACES_SAMPLER_ARG=0", 1, false, true},
		{"OTEL_TRACES_SAMPLER=unheard_of", 0, false, true},
		{"OTEL_TRACES_SAMPLER=", 1, true, true},
		{"OTEL_TRACES_EXPORTER=none", 1, false, true},
		{"OTEL_TRACES_EXPORTER=unheard_of", 1, true, true},
		{"OTEL_EXPORTER_OTLP_PROTOCOL=unheard_of", 1, true, true},
		{"OTEL_METRICS_EXPORTER=unheard_of OTEL_PROPAGATORS=unheard_of", 1, true, true},
	} {
		t.Run(c.variables, func(t *testing.T) {
			collected, exposed := work(t, c.sampleRate, c.variables)
			assert.Equal(t, c.traced, strings.Contains(collected["/v1/traces"], "a-span"))
			assert.Equal(t, c.counted, strings.Contains(exposed, "sales_total 1"))
			assert.Contains(t, exposed, "go_goroutines")
			assert.Empty(t, collected["/v1/metrics"])
		})
	}
}

func TestAStrayCommaLosesNoResourceAttribute(t *testing.T) {
	collected, _ := work(t, 1, "OTEL_RESOURCE_ATTRIBUTES=team=checkout, OTEL_SERVICE_NAME=renamed")
	assert.Contains(t, collected["/v1/traces"], "checkout")
	assert.Contains(t, collected["/v1/traces"], "renamed")
}

func TestMetricsArePushedOnRequestAndStillServed(t *testing.T) {
	collected, exposed := work(t, 1, "OTEL_METRICS_EXPORTER=otlp")
	assert.Contains(t, collected["/v1/metrics"], "sales")
	assert.Contains(t, exposed, "sales_total 1")
}

func TestThePropagatorCanBeChosen(t *testing.T) {
	t.Setenv("OTEL_PROPAGATORS", "b3")
	start(t, telemetry.Config{})
	ctx, span := otel.Tracer("").Start(t.Context(), "call")
	headers := propagation.MapCarrier{}
	otel.GetTextMapPropagator().Inject(ctx, headers)
	assert.Equal(t, []string{"b3"}, headers.Keys())
	assert.Contains(t, headers["b3"], span.SpanContext().TraceID().String())
}
