package figures

import (
	"net/http"
	"slices"
	"time"

	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/stats"
)

// Measured is what a stream got in a window.
func (r *Recording) Measured(stream int, w spec.Window) result.Traffic {
	samples := r.ended(stream, w)
	counts := map[load.Outcome]float64{}
	var admitted, shed []time.Duration
	for _, s := range samples {
		counts[s.Outcome]++
		if s.Outcome == load.Shed {
			shed = append(shed, s.Latency)
		} else {
			admitted = append(admitted, s.Latency)
		}
	}
	slices.Sort(admitted) // once, for its three quantiles

	offered := float64(len(samples))
	if s := r.plan.Streams[stream]; s.Scheduled() {
		offered = float64(r.schedules[stream].Count(w))
	} else if s.Open() {
		offered = s.Expected(w)
	}
	return result.Traffic{
		Offered:   offered / w.Seconds(),
		Goodput:   counts[load.Good] / w.Seconds(),
		Shed:      counts[load.Shed] / w.Seconds(),
		Pending:   counts[load.Pending] / w.Seconds(),
		Failed:    counts[load.Failed] / w.Seconds(),
		P50MS:     quantileMS(admitted, 0.5),
		P95MS:     quantileMS(admitted, 0.95),
		P99MS:     quantileMS(admitted, 0.99),
		ShedP99MS: quantileMS(shed, 0.99),
	}
}

func quantileMS(times []time.Duration, q float64) *float64 {
	if len(times) == 0 {
		return nil
	}
	return new(float64(stats.Quantile(times, q)) / float64(time.Millisecond))
}

// sampleFigures are the figures of a stream that a result does not carry by default.
var sampleFigures = map[string]func(r *Recording, stream int, w spec.Window) *float64{
	"gateway_timeouts": func(r *Recording, stream int, w spec.Window) *float64 {
		others := func(s load.Sample) bool { return s.Status != http.StatusGatewayTimeout }
		return new(float64(len(slices.DeleteFunc(r.ended(stream, w), others))) / w.Seconds())
	},
	"connect_p95_ms": func(r *Recording, stream int, w spec.Window) *float64 {
		var times []time.Duration
		for _, s := range r.ended(stream, w) {
			if s.Status != 0 {
				times = append(times, s.Connect)
			}
		}
		return quantileMS(times, 0.95)
	},
	"recovery_s": (*Recording).recovery,
}
