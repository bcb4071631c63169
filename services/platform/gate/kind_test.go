package gate_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	otelprom "go.opentelemetry.io/otel/exporters/prometheus"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"

	"headroom/services/platform/gate"
)

func TestAGateBringsItsKindAndItsBucketsToAnyProvider(t *testing.T) {
	registry := prometheus.NewRegistry()
	exporter, err := otelprom.New(otelprom.WithRegisterer(registry), otelprom.WithoutScopeInfo())
	require.NoError(t, err)
	gates, err := gate.NewRegistry(sdkmetric.NewMeterProvider(sdkmetric.WithReader(exporter)))
	require.NoError(t, err)
	_, release, err := gate.New(gates.Add(db), gate.Config{}).Acquire(t.Context())
	require.NoError(t, err)
	release()

	text := assert.HTTPBody(promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP, http.MethodGet, "/", nil)
	assert.Contains(t, text, gate.InfoMetric+`{kind="pool",resource="db"} 1`)
	assert.Equal(t, 1, strings.Count(text, gate.InfoMetric+"{"))
	assert.Contains(t, text, `headroom_gate_wait_seconds_bucket{resource="db",le="0.0025"}`)
	assert.Contains(t, text, `headroom_gate_hold_seconds_bucket{resource="db",le="0.0025"}`)
}

func TestANegativeLimitIsNoLimit(t *testing.T) {
	g, meter := newGate(t, gate.Config{Limit: -1, Wait: -1, QueueLimit: -1})
	_, _, err := g.Acquire(t.Context())
	assert.NoError(t, err)
	assert.Zero(t, meter.Stats().Limit)
}
