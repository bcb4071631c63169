package liveserver

// This test of httpserver is here because the platform's tests go into copies, which do not need otelgin.

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/contrib/instrumentation/github.com/gin-gonic/gin/otelgin"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"headroom/services/platform/httpserver"
	"headroom/services/platform/telemetry"
)

// emitted is all that a middleware said of one request, as flat facts such as "span url.path".
type emitted map[string]string

func (e emitted) drop(facts ...string) {
	for _, fact := range facts {
		delete(e, fact)
	}
}

func (e emitted) setErrorType(value string) {
	e["span error.type"], e["label error.type"] = value, value
}

// differences turn what otelgin emits into what we do. Each must apply to some request of the test.
var differences = map[string]func(emitted){
	"server.port follows the Host header, so a client could add series, and server.address repeats service.name": func(e emitted) {
		e.drop("span server.address", "span server.port", "label server.address", "label server.port")
	},
	"the protocol stays on the span: as a label it would multiply series by whatever version a client names": func(e emitted) {
		e.drop("label network.protocol.name", "label network.protocol.version")
	},
	"two more histograms cost CPU on every request, and telemetry drops them for every library": func(e emitted) {
		e.drop("metric http.server.request.body.size", "metric http.server.response.body.size")
	},
	"the conventions leave http.route out when there is no route, where otelgin makes it empty": func(e emitted) {
		if e["span http.route"] == "" {
			e.drop("span http.route")
		}
	},
	"the conventions give a 5xx its status as error.type, where otelgin gives none": func(e emitted) {
		if status, _ := strconv.Atoi(e["span http.response.status_code"]); status >= 500 {
			e.setErrorType(strconv.Itoa(status))
		}
	},
	"otelgin names a Go type, which does not tell a client that left from any other error": func(e emitted) {
		switch {
		case e["span url.path"] == "/left" && e["span error.type"] != "":
			e.setErrorType("client_left")
		case e["span url.path"] == "/noted" && e["span error.type"] != "":
			e.setErrorType("_OTHER")
		}
	},
	"methods are case-sensitive, and the router does not take get for GET": func(e emitted) {
		if e["span http.request.method_original"] == "get" {
			e["name"], e["span http.request.method"], e["label http.request.method"] = "HTTP", "_OTHER", "_OTHER"
		}
	},
}

func TestOurMiddlewareEmitsWhatOtelginDoes(t *testing.T) {
	tel, err := telemetry.Start(t.Context(), "shop", telemetry.Config{}.Sampler(), slog.LevelError)
	require.NoError(t, err)
	ours := func() *gin.Engine {
		s, err := httpserver.New("shop", httpserver.Config{}, tel, nil)
		require.NoError(t, err)
		return s.Public
	}
	theirs := func() *gin.Engine {
		router := gin.New()
		router.HandleMethodNotAllowed = true
		router.Use(otelgin.Middleware("shop"))
		return router
	}
	unused := maps.Clone(differences)
	for _, c := range [][2]string{
		{"GET", "/status/200"},
		{"GET", "https://shop:8443/status/200?secret=1"},
		{"POST", "/status/201"},
		{"DELETE", "/status/204"},
		{"GET", "/status/400"},
		{"GET", "/status/404"},
		{"GET", "/status/500"},
		{"POST", "/status/503"},
		{"GET", "/nowhere"},
		{"PUT", "/noted"},
		{"TRACE", "/status/200"},
		{"GET", "/noted"},
		{"GET", "/left"},
		{"PURGE", "/status/200"},
		{"BREW", "/nowhere"},
		{"get", "/nowhere"},
	} {
		want := emit(t, theirs, c[0], c[1])
		for reason, apply := range differences {
			before := maps.Clone(want)
			if apply(want); !maps.Equal(before, want) {
				delete(unused, reason)
			}
		}
		assert.Equal(t, want, emit(t, ours, c[0], c[1]), c)
	}
	assert.Empty(t, slices.Collect(maps.Keys(unused)), "these are no differences")
}

// emit sends one request to a new router, which reports to providers of its own.
func emit(t *testing.T, newRouter func() *gin.Engine, method, url string) emitted {
	spans, metrics := tracetest.NewSpanRecorder(), sdkmetric.NewManualReader()
	otel.SetTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)))
	otel.SetMeterProvider(sdkmetric.NewMeterProvider(sdkmetric.WithReader(metrics)))
	ctx, leave := context.WithCancel(t.Context())
	defer leave()

	router := newRouter()
	answer := func(c *gin.Context) {
		status, _ := strconv.Atoi(c.Param("code"))
		c.String(status, "an answer")
	}
	router.Any("/status/:code", answer)
	router.Handle("PURGE", "/status/:code", answer)
	router.GET("/noted", func(c *gin.Context) { _ = c.Error(errors.New("noted")) })
	router.GET("/left", func(*gin.Context) { leave() })
	refuse := func(c *gin.Context) { c.String(c.Writer.Status(), "refused") }
	router.NoRoute(refuse)
	router.NoMethod(refuse)
	request := httptest.NewRequestWithContext(ctx, method, url, nil)
	request.Header = http.Header{"User-Agent": {"curl/8"}, "Traceparent": {"00-0123456789abcdef0123456789abcdef-0123456789abcdef-01"}}
	router.ServeHTTP(httptest.NewRecorder(), request)

	require.Len(t, spans.Ended(), 1)
	span := spans.Ended()[0]
	e := emitted{"name": span.Name(), "kind": span.SpanKind().String(), "status": span.Status().Code.String(), "parent": span.Parent().SpanID().String()}
	add := func(where string, attributes []attribute.KeyValue) {
		for _, a := range attributes {
			e[where+" "+string(a.Key)] = a.Value.String()
		}
	}
	add("span", span.Attributes())
	var collected metricdata.ResourceMetrics
	require.NoError(t, metrics.Collect(t.Context(), &collected))
	for _, scope := range collected.ScopeMetrics {
		for _, m := range scope.Metrics {
			e["metric "+m.Name] = m.Unit + ": " + m.Description
			if durations, ok := m.Data.(metricdata.Histogram[float64]); ok {
				require.Len(t, durations.DataPoints, 1)
				add("label", durations.DataPoints[0].Attributes.ToSlice())
			}
		}
	}
	return e
}
