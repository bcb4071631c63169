package gate

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
)

const scope = "headroom/gate"

// SecondsBuckets returns the boundaries for a histogram of seconds. The SDK's defaults suit
// milliseconds whatever the unit says. 0.8 is the p95 objective.
func SecondsBuckets() []float64 {
	return []float64{.001, .0025, .005, .01, .025, .05, .1, .15, .25, .5, .8, 1, 1.5, 2.5, 5, 10, 30}
}

// Registry exports the meters of one process as the headroom_gate_* metrics.
type Registry struct {
	wait, hold metric.Float64Histogram
	meters     sync.Map // resource name to *Meter
}

// NewRegistry registers the metrics with provider.
func NewRegistry(provider metric.MeterProvider) (*Registry, error) {
	r, meter := &Registry{}, provider.Meter(scope)
	var errs []error
	histogram := func(name, help string) metric.Float64Histogram {
		h, err := meter.Float64Histogram("headroom.gate."+name, metric.WithUnit("s"), metric.WithDescription(help),
			metric.WithExplicitBucketBoundaries(SecondsBuckets()...))
		errs = append(errs, err)
		return h
	}
	gauge := func(name, unit, help string) metric.Float64Observable {
		g, err := meter.Float64ObservableGauge("headroom.gate."+name, metric.WithUnit(unit), metric.WithDescription(help))
		errs = append(errs, err)
		return g
	}
	counter := func(name, unit, help string) metric.Float64Observable {
		c, err := meter.Float64ObservableCounter("headroom.gate."+name, metric.WithUnit(unit), metric.WithDescription(help))
		errs = append(errs, err)
		return c
	}

	r.wait = histogram("wait", "Time from arriving to getting a slot or giving up.")
	r.hold = histogram("hold", "Time for which a slot was held.")
	info := gauge("info", "", "Always 1. The kind label says what the slots are.")
	limit := gauge("limit", "", "Slots. 0 is unlimited.")
	inUse := gauge("in_use", "", "Slots held.")
	waiting := gauge("waiting", "", "Callers waiting for a slot.")
	peakInUse := gauge("in_use.peak", "", "Most slots held in the last second.")
	peakWaiting := gauge("waiting.peak", "", "Most callers waiting in the last second.")
	oldest := gauge("oldest_holder", "s", "Age of the oldest held slot.")
	rejections := counter("rejections", "", "Callers that got no slot.")
	nested := counter("nested", "s", "Time that holders spent waiting at or holding the inner gate.")

	_, err := meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		for _, value := range r.meters.Range {
			m := value.(*Meter)
			stats, resource := m.Stats(), attribute.String("resource", m.resource)
			label := metric.WithAttributes(resource)
			o.ObserveFloat64(info, 1, metric.WithAttributes(resource, attribute.String("kind", string(m.kind))))
			o.ObserveFloat64(limit, float64(stats.Limit), label)
			o.ObserveFloat64(inUse, float64(stats.InUse), label)
			o.ObserveFloat64(waiting, float64(stats.Waiting), label)
			o.ObserveFloat64(peakInUse, float64(stats.PeakInUse), label)
			o.ObserveFloat64(peakWaiting, float64(stats.PeakWaiting), label)
			o.ObserveFloat64(oldest, stats.OldestHolder.Seconds(), label)
			// Every reason is reported from zero, or rate() would miss the first rejections.
			for reason := range explanations {
				o.ObserveFloat64(rejections, float64(stats.Rejections[reason]),
					metric.WithAttributes(resource, attribute.String("reason", string(reason))))
			}
			for inner, total := range stats.Nested {
				o.ObserveFloat64(nested, total.Seconds(), metric.WithAttributes(resource, attribute.String("inner", inner)))
			}
		}
		return nil
	}, info, limit, inUse, waiting, peakInUse, peakWaiting, oldest, rejections, nested)
	return r, errors.Join(append(errs, err)...)
}

// Add returns the meter of a resource, which is reported from then on. A name has only one meter.
func (r *Registry) Add(s Spec) *Meter {
	m, _ := r.meters.LoadOrStore(s.Name, &Meter{
		registry:   r,
		resource:   s.Name,
		kind:       s.Kind,
		label:      []metric.RecordOption{metric.WithAttributeSet(attribute.NewSet(attribute.String("resource", s.Name)))},
		rejections: map[Reason]int64{},
		nested:     map[string]time.Duration{},
	})
	return m.(*Meter)
}

// Meter returns the meter of a resource that has been added, or nil.
func (r *Registry) Meter(resource string) *Meter {
	value, _ := r.meters.Load(resource)
	m, _ := value.(*Meter)
	return m
}
