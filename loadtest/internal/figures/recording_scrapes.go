package figures

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"headroom/loadtest/internal/scrape"
	"headroom/loadtest/internal/spec"
)

// lookBack is how far into the past a gate's peak gauges can see.
const lookBack = 1100 * time.Millisecond

// A point is the little of a scrape that figures need, since a run keeps thousands: no buckets, and no
// label but resource.
type point struct {
	at     time.Duration
	values map[series]float64
}

type series struct{ metric, resource string }

// AddScrape records a service's metrics as they were at a time since the start of the load.
func (r *Recording) AddScrape(service string, at time.Duration, read scrape.Metrics) {
	values := map[series]float64{}
	for metric := range read {
		if !strings.HasSuffix(metric, "_bucket") {
			for resource, value := range read.By(metric, "resource") {
				values[series{metric, resource}] = value
			}
		}
	}
	r.add(service, point{at, values})
}

func (r *Recording) add(service string, s point) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.scrapes[service] = append(r.scrapes[service], s)
}

// view is the scrapes of one service in one window, narrowed to a gate if resource is set. Its
// methods return nil where there is nothing to go on.
type view struct {
	scrapes  []point
	resource string
	from     time.Duration
	// span runs from the scrape nearest to the window's start to the one nearest to its end.
	span []point
}

func (r *Recording) view(service, resource string, w spec.Window) view {
	r.mu.Lock()
	defer r.mu.Unlock()
	v := view{resource: resource, from: w.From}
	for _, s := range r.scrapes[service] {
		if w.From <= s.at && s.at < w.To {
			v.scrapes = append(v.scrapes, s)
		}
	}
	if len(v.scrapes) > 0 {
		all := r.scrapes[service]
		v.span = all[nearest(all, w.From) : nearest(all, w.To)+1]
	}
	return v
}

// nearest returns the index of the point closest to a time, in a list that is not empty.
func nearest(points []point, at time.Duration) int {
	i, _ := slices.BinarySearchFunc(points, at, func(p point, at time.Duration) int { return cmp.Compare(p.at, at) })
	if i == len(points) || i > 0 && at-points[i-1].at < points[i].at-at {
		return i - 1
	}
	return i
}

func (v view) readings(metric string, since time.Duration) []float64 {
	var readings []float64
	for _, s := range v.scrapes {
		if value, ok := s.values[series{metric, v.resource}]; ok && s.at >= since {
			readings = append(readings, value)
		}
	}
	return readings
}

func (v view) last(metric string) *float64 {
	readings := v.readings(metric, v.from)
	if len(readings) == 0 {
		return nil
	}
	return &readings[len(readings)-1]
}

func (v view) mean(metric string) *float64 {
	readings := v.readings(metric, v.from)
	var sum float64
	for _, reading := range readings {
		sum += reading
	}
	return ratio(&sum, new(float64(len(readings))))
}

// peak also reads the gauge's _peak twin, which catches what happened between scrapes. A reading of
// the twin counts if it cannot see what came before the window, or if it rose inside the window.
func (v view) peak(metric string) *float64 {
	readings := slices.Concat(v.readings(metric, v.from), v.peakReadings(metric))
	twin := v.readings(metric+"_peak", v.from)
	for i := 1; i < len(twin); i++ {
		if twin[i] > twin[i-1] {
			readings = append(readings, twin[i])
		}
	}
	if len(readings) == 0 {
		return nil
	}
	return new(slices.Max(readings))
}

func (v view) peakReadings(metric string) []float64 {
	return v.readings(metric+"_peak", v.from+lookBack)
}

// rate is a counter's growth per second, from edge to edge, so that what happens between two windows'
// scrapes counts in one of them. A counter that has not appeared yet is at zero, and a restart's fall
// counts as nothing.
func (v view) rate(metric string) *float64 {
	if len(v.span) < 2 {
		return nil
	}
	key, growth := series{metric, v.resource}, 0.0
	for i, after := range v.span[1:] {
		growth += max(0, after.values[key]-v.span[i].values[key])
	}
	return ratio(&growth, new((v.span[len(v.span)-1].at - v.span[0].at).Seconds()))
}

// meanMS is the mean of what a histogram of seconds observed.
func (v view) meanMS(metric string) *float64 {
	return ratio(ratio(v.rate(metric+"_sum"), v.rate(metric+"_count")), new(0.001))
}

func ratio(a, b *float64) *float64 {
	if a == nil || b == nil || *b == 0 {
		return nil
	}
	return new(*a / *b)
}
