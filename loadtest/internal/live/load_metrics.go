package live

import (
	"context"
	"math"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/stack"
	"headroom/services/platform/gate"
)

// The values of the label stack. Dashboards show the one that headroom_stage names.
const (
	LiveStack    = "live"
	ScratchStack = "lab"
)

// offeredOver is the time over which a random or ramped stream's offered rate is counted. It is about
// that over which the console counts goodput, so that a lull in arrivals does not look like a loss.
const offeredOver = 1500 * time.Millisecond

// latencyBuckets adds to the services' boundaries until each is at most 9% above the one before, from
// 0.1 ms to a minute. A percentile is somewhere in its bucket, so its estimate is then as close as that.
func latencyBuckets() []float64 {
	const lowest, highest, step = 100.0, 60e6, 1.08 // in microseconds
	buckets := gate.SecondsBuckets()
	for bound := lowest; bound < highest*step; bound = math.Round(bound * step) {
		buckets = append(buckets, bound/1e6)
	}
	slices.Sort(buckets)
	return slices.Compact(buckets)
}

// LoadMetrics serves an activity's traffic, as the client sees it, in Prometheus's format.
type LoadMetrics struct {
	exposition        http.Handler
	activity, offered *prometheus.GaugeVec
	arrivals          *prometheus.GaugeVec
	requests          *prometheus.CounterVec
	duration          *prometheus.HistogramVec

	mu        sync.Mutex
	streams   []spec.Stream
	schedules map[int]spec.Schedule
	start     time.Time
}

// NewLoadMetrics returns the metrics of one kind of activity.
func NewLoadMetrics(kind string) *LoadMetrics {
	labels := prometheus.Labels{"kind": kind, "stack": LiveStack}
	if kind == KindRun {
		labels["stack"] = ScratchStack
	}
	registry := prometheus.NewRegistry()
	metric := promauto.With(prometheus.WrapRegistererWith(labels, registry))
	m := &LoadMetrics{
		exposition: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		activity: metric.NewGaugeVec(prometheus.GaugeOpts{
			Name: "headroom_stage", Help: "1 for the stack, lab and variant that the dashboards should show.",
		}, []string{"lab", "variant"}),
		offered: metric.NewGaugeVec(prometheus.GaugeOpts{
			Name: "headroom_load_offered", Help: "Requests a second that an open loop is due to send.",
		}, []string{"stream"}),
		arrivals: metric.NewGaugeVec(prometheus.GaugeOpts{
			Name: "headroom_load_arrivals", Help: "1 for each stream that is random or ramped. The label says how.",
		}, []string{"stream", "arrivals"}),
		requests: metric.NewCounterVec(prometheus.CounterOpts{
			Name: "headroom_load_requests_total", Help: "Requests that k6 finished.",
		}, []string{"stream", "outcome"}),
		duration: metric.NewHistogramVec(prometheus.HistogramOpts{
			Name: "headroom_load_duration_seconds", Help: "Latency that k6 saw, of requests that were not shed.", Buckets: latencyBuckets(),
		}, []string{"stream"}),
	}
	m.name("", "")
	return m
}

func (m *LoadMetrics) name(lab, variant string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.activity.Reset()
	m.activity.WithLabelValues(lab, variant).Set(1)
}

// Send runs k6 on a stack, and publishes what it sees. The load's callbacks may be nil.
func (m *LoadMetrics) Send(ctx context.Context, k6 load.Driver, s *stack.Stack, sent load.Load) error {
	sent, end := m.follow(sent)
	defer end()
	return k6.RunOn(ctx, s, sent)
}

// follow returns sent with its start and its samples published too. Call end when k6 has exited.
func (m *LoadMetrics) follow(sent load.Load) (_ load.Load, end func()) {
	onStart, onSample := sent.OnStart, sent.OnSample
	schedules := spec.Schedules(sent.Streams)
	sent.OnStart = func(start time.Time) {
		for _, s := range sent.Streams {
			for outcome := range load.Failed + 1 { // from zero, or rate() would miss the first
				m.requests.WithLabelValues(s.Name, outcome.String())
			}
		}
		m.schedule(sent.Streams, schedules, start)
		if onStart != nil {
			onStart(start)
		}
	}
	sent.OnSample = func(sample load.Sample) {
		stream := sent.Streams[sample.Stream].Name
		m.requests.WithLabelValues(stream, sample.Outcome.String()).Inc()
		if sample.Outcome != load.Shed {
			m.duration.WithLabelValues(stream).Observe(sample.Latency.Seconds())
		}
		if onSample != nil {
			onSample(sample)
		}
	}
	return sent, func() { m.schedule(nil, nil, time.Time{}) }
}

func (m *LoadMetrics) schedule(streams []spec.Stream, schedules map[int]spec.Schedule, start time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.streams, m.schedules, m.start = streams, schedules, start
	m.arrivals.Reset()
	for i := range schedules {
		m.arrivals.WithLabelValues(streams[i].Name, streams[i].Arrivals()).Set(1)
	}
}

func (m *LoadMetrics) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.offered.Reset()
	for i, s := range m.streams {
		if now := time.Since(m.start); s.Open() && s.From <= now && now < s.Until {
			rate := s.Rate
			if s.Scheduled() {
				rate = float64(m.schedules[i].Count(spec.Window{From: now - offeredOver, To: now})) / offeredOver.Seconds()
			}
			m.offered.WithLabelValues(s.Name).Set(rate)
		}
	}
	m.exposition.ServeHTTP(w, r)
}
