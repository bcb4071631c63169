package console

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"headroom/loadtest/internal/scrape"
	"headroom/loadtest/internal/stack"
)

// traffic is what k6 sends and gets each second.
type traffic struct {
	Offered float64 `json:"offered"`
	// Goodput is at most Offered. Backlog has the successes beyond that, which answer earlier requests.
	Goodput float64 `json:"goodput"`
	Backlog float64 `json:"backlog"`
	Shed    float64 `json:"shed"`
	// Failed includes the pending.
	Failed float64 `json:"failed"`
	// These are estimated from a histogram's buckets, and are 0 if no request ended.
	P50MS float64 `json:"p50_ms"`
	P95MS float64 `json:"p95_ms"`
}

type streamTraffic struct {
	Name string `json:"name"`
	// Arrivals says how a stream is random or ramped, if it is.
	Arrivals string `json:"arrivals,omitempty"`
	traffic
}

// counts is one reading of the headroom_load_* metrics.
type counts struct {
	scheduled float64
	outcomes  map[string]float64
	buckets   map[float64]float64 // cumulative, by upper bound
}

func readLoad(ctx context.Context, url string) scrape.Metrics {
	own := stack.Stack{Services: map[string]stack.Endpoint{"lab": {Admin: url}}}
	metrics, _ := scrape.Read(ctx, &own, "lab") // with none, there is no traffic to show
	return metrics
}

func countsOf(metrics scrape.Metrics, labels ...string) counts {
	return counts{
		scheduled: metrics.Sum("headroom_load_offered", labels...),
		outcomes:  metrics.By("headroom_load_requests_total", "outcome", labels...),
		buckets:   metrics.Buckets("headroom_load_duration_seconds", labels...),
	}
}

// trafficBetween returns the traffic between two readings: in all, and for each stream by name.
func trafficBetween(before, now scrape.Metrics, span time.Duration) (all traffic, streams []streamTraffic) {
	streams = []streamTraffic{}
	for _, name := range slices.Sorted(maps.Keys(now.By("headroom_load_requests_total", "stream"))) {
		stream := streamTraffic{Name: name, traffic: countsOf(now, "stream", name).since(countsOf(before, "stream", name), span)}
		for arrivals := range now.By("headroom_load_arrivals", "arrivals", "stream", name) {
			stream.Arrivals = arrivals
		}
		streams = append(streams, stream)
	}
	return countsOf(now).since(countsOf(before), span), streams
}

func (c counts) since(before counts, span time.Duration) traffic {
	// A fall means that another activity has begun, with counts of its own.
	if span == 0 || c.outcomes["good"] < before.outcomes["good"] {
		return traffic{Offered: c.scheduled}
	}
	rate := func(outcome string) float64 {
		return max(0, c.outcomes[outcome]-before.outcomes[outcome]) / span.Seconds()
	}
	t := traffic{Offered: c.scheduled, Goodput: rate("good"), Shed: rate("shed"), Failed: rate("failed") + rate("pending")}
	if t.Offered == 0 { // a closed loop offers what it gets back
		t.Offered = t.Goodput + t.Shed + t.Failed
	}
	t.Goodput, t.Backlog = min(t.Goodput, t.Offered), max(0, t.Goodput-t.Offered)
	t.P50MS, t.P95MS = c.quantile(before, 0.5), c.quantile(before, 0.95)
	return t
}

// quantile interpolates within a bucket, as Prometheus does.
func (c counts) quantile(before counts, q float64) (ms float64) {
	rank := q * (c.buckets[math.Inf(1)] - before.buckets[math.Inf(1)])
	var lower, below float64
	for _, upper := range slices.Sorted(maps.Keys(c.buckets)) {
		count := c.buckets[upper] - before.buckets[upper]
		if rank <= 0 || math.IsInf(upper, 1) {
			break
		}
		if count >= rank {
			return 1000 * (lower + (upper-lower)*(rank-below)/(count-below))
		}
		lower, below = upper, count
	}
	return 1000 * lower
}
