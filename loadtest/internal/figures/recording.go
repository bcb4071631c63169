package figures

import (
	"math"
	"sync"
	"time"

	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/stats"
)

// Recording is what was seen of one variant. It is safe for concurrent use.
type Recording struct {
	plan spec.Plan
	// schedules has those of the random and ramped streams, by index.
	schedules map[int]spec.Schedule

	mu sync.Mutex
	// samples has a list for each stream and each second, by the time at which the request ended.
	samples [][][]load.Sample
	scrapes map[string][]point // by service, in order of time
	facts   map[string]float64
}

// NewRecording returns an empty recording of a plan.
func NewRecording(plan spec.Plan) *Recording {
	r := &Recording{plan: plan, schedules: spec.Schedules(plan.Streams), scrapes: map[string][]point{}, facts: map[string]float64{}}
	for range plan.Streams {
		r.samples = append(r.samples, make([][]load.Sample, plan.Duration/time.Second+1))
	}
	return r
}

// AddSample records a request that ended within the plan's duration.
func (r *Recording) AddSample(s load.Sample) {
	r.mu.Lock()
	defer r.mu.Unlock()
	second := &r.samples[s.Stream][s.End/time.Second]
	*second = append(*second, s)
}

// AddFact records a figure that is of the whole run and no window, such as audit.pending. NaN is one
// that could not be measured.
func (r *Recording) AddFact(name string, value float64) {
	if math.IsNaN(value) {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.facts[name] = value
}

func (r *Recording) fact(name string) *float64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	if value, ok := r.facts[name]; ok {
		return &value
	}
	return nil
}

// ended returns the requests of a stream that ended in a window.
func (r *Recording) ended(stream int, w spec.Window) []load.Sample {
	r.mu.Lock()
	defer r.mu.Unlock()
	var found []load.Sample
	for _, second := range r.samples[stream][w.From/time.Second : min(w.To, r.plan.Duration)/time.Second+1] {
		for _, s := range second {
			if w.From <= s.End && s.End < w.To {
				found = append(found, s)
			}
		}
	}
	return found
}

// GeneratorLag is the 95th percentile of how late requests were sent, in the latest stream. It is of those
// that ended in a window.
func (r *Recording) GeneratorLag(w spec.Window) time.Duration {
	var lag time.Duration
	for stream := range r.plan.Streams {
		var lateness []time.Duration
		for _, s := range r.ended(stream, w) {
			lateness = append(lateness, s.Lateness)
		}
		lag = max(lag, stats.Quantile(lateness, 0.95))
	}
	return lag
}
