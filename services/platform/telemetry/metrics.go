package telemetry

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/contrib/exporters/autoexport"
	"go.opentelemetry.io/otel"
	otelprom "go.opentelemetry.io/otel/exporters/prometheus"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"

	"headroom/services/platform/gate"
)

var runtimeMetrics = regexp.MustCompile(`^/sched/(goroutines/|threads/|latencies:)|^/sync/mutex/`)

func newRegistry() *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		collectors.NewGoCollector(collectors.WithGoCollectorRuntimeMetrics(collectors.GoRuntimeMetricsRule{Matcher: runtimeMetrics})),
	)
	return registry
}

// exposition offers OpenMetrics, the only format with exemplars, which link a latency to a trace.
func exposition(registry *prometheus.Registry) http.Handler {
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{EnableOpenMetrics: true, DisableCompression: true})
}

// startMetrics always feeds the registry. OTEL_METRICS_EXPORTER can add an exporter that pushes.
func startMetrics(ctx context.Context, res *resource.Resource, registry *prometheus.Registry) (*sdkmetric.MeterProvider, error) {
	exporter, err := otelprom.New(otelprom.WithRegisterer(registry), otelprom.WithoutScopeInfo(), otelprom.WithoutTargetInfo())
	if err != nil {
		return nil, err
	}
	options := []sdkmetric.Option{sdkmetric.WithResource(res), sdkmetric.WithReader(exporter), sdkmetric.WithView(view)}
	if !slices.Contains([]string{"", "none", "prometheus"}, variable("OTEL_METRICS_EXPORTER")) {
		if pusher, err := autoexport.NewMetricReader(ctx); err != nil {
			otel.Handle(err)
		} else {
			options = append(options, sdkmetric.WithReader(pusher))
		}
	}
	provider := sdkmetric.NewMeterProvider(options...)
	otel.SetMeterProvider(provider)
	return provider, nil
}

// view gives the histograms of libraries the buckets that our own carry.
func view(i sdkmetric.Instrument) (sdkmetric.Stream, bool) {
	stream := sdkmetric.Stream{Name: i.Name, Description: i.Description, Unit: i.Unit}
	switch {
	case strings.HasSuffix(i.Name, ".body.size"):
		stream.Aggregation = sdkmetric.AggregationDrop{}
	case i.Kind == sdkmetric.InstrumentKindHistogram && i.Unit == "s":
		stream.Aggregation = sdkmetric.AggregationExplicitBucketHistogram{Boundaries: gate.SecondsBuckets()}
	}
	return stream, true
}
