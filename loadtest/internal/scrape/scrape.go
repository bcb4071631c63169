// Package scrape reads a service's Prometheus metrics. Nothing else parses them.
package scrape

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/prometheus/common/expfmt"
	prom "github.com/prometheus/common/model"

	"headroom/loadtest/internal/stack"
)

// Metrics is one reading of a service's metrics, by the names that a Prometheus query uses: a histogram
// is NAME_sum, NAME_count and NAME_bucket. It has the series of every replica. Nil is empty.
//
// Its methods take the labels that a series must have as pairs of name and value.
type Metrics map[string]prom.Vector

// When a service last started and when each setting last changed, in Unix seconds.
const (
	StartTime      = "process_start_time_seconds"
	SettingChanged = "headroom_setting_changed_timestamp_seconds"
)

// notAdditive are the gauges whose sum over replicas means nothing. The highest stands for them all.
var notAdditive = []string{"headroom_gate_oldest_holder_seconds", "headroom_dependency_breaker_state", StartTime, SettingChanged}

// Read scrapes every replica of a service.
func Read(ctx context.Context, s *stack.Stack, service string) (Metrics, error) {
	pages, err := s.GetAll(ctx, service, "/metrics")
	if err != nil {
		return nil, err
	}
	metrics, err := Parse(pages...)
	if err != nil {
		return nil, fmt.Errorf("%s: read its metrics: %w", service, err)
	}
	return metrics, nil
}

// Parse reads pages in Prometheus's text format, one for each replica.
func Parse(pages ...[]byte) (Metrics, error) {
	metrics := Metrics{}
	for _, page := range pages {
		parser := expfmt.NewTextParser(prom.UTF8Validation)
		families, err := parser.TextToMetricFamilies(bytes.NewReader(page))
		if err != nil {
			return nil, err
		}
		all, err := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, slices.Collect(maps.Values(families))...)
		if err != nil {
			return nil, err
		}
		for _, series := range all {
			name := Label(series, prom.MetricNameLabel)
			metrics[name] = append(metrics[name], series)
		}
	}
	return metrics, nil
}

// By sums the matching series of a metric for each value of one label.
func (s Metrics) By(metric, by string, labels ...string) map[string]float64 {
	totals, highest := map[string]float64{}, slices.Contains(notAdditive, metric)
	for _, series := range s[metric] {
		switch key, value := Label(series, by), float64(series.Value); {
		case !matches(series, labels):
		case highest:
			totals[key] = max(totals[key], value)
		default:
			totals[key] += value
		}
	}
	return totals
}

// Lookup sums the matching series of a metric, and reports whether there is one.
func (s Metrics) Lookup(metric string, labels ...string) (sum float64, found bool) {
	sum, found = s.By(metric, prom.MetricNameLabel, labels...)[metric]
	return sum, found
}

// Sum is Lookup for a metric that is 0 until it appears.
func (s Metrics) Sum(metric string, labels ...string) float64 {
	sum, _ := s.Lookup(metric, labels...)
	return sum
}

// Buckets returns a histogram's cumulative counts by their upper bounds.
func (s Metrics) Buckets(histogram string, labels ...string) map[float64]float64 {
	buckets := map[float64]float64{}
	for text, count := range s.By(histogram+"_bucket", prom.BucketLabel, labels...) {
		bound, _ := strconv.ParseFloat(text, 64) // the parser has checked it
		buckets[bound] = count
	}
	return buckets
}

// Label is the value of one of a series' labels.
func Label(series *prom.Sample, name string) string {
	return string(series.Metric[prom.LabelName(name)])
}

func matches(series *prom.Sample, labels []string) bool {
	for pair := range slices.Chunk(labels, 2) {
		if Label(series, pair[0]) != pair[1] {
			return false
		}
	}
	return true
}
