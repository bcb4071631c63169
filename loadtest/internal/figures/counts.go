package figures

import (
	"slices"
	"time"

	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

// Counts divides every request of the run among stretches that do not overlap. The run is cut at each
// edge of a window and at the chart's steps beside that edge, so that the counts add up exactly to
// both the tables and the charts. Stretches in which nothing ended are left out.
func (r *Recording) Counts(windows []spec.Window) []result.Count {
	step, end := r.step(), r.plan.Duration
	cuts := []time.Duration{0, end.Truncate(step), end}
	for _, w := range windows {
		for _, edge := range []time.Duration{w.From, w.To} {
			cuts = append(cuts, edge.Truncate(step), edge, min(end, (edge+step-1).Truncate(step)))
		}
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)

	var counts []result.Count
	for stream, s := range r.plan.Streams {
		for i, from := range cuts[:len(cuts)-1] {
			if n := outcomes(r.ended(stream, spec.Window{From: from, To: cuts[i+1]})); len(n) > 0 {
				counts = append(counts, result.Count{
					Stream: s.Name, From: from.Seconds(), To: cuts[i+1].Seconds(),
					Good: n[load.Good], Shed: n[load.Shed], Pending: n[load.Pending], Failed: n[load.Failed],
				})
			}
		}
	}
	return counts
}

func outcomes(samples []load.Sample) map[load.Outcome]int {
	counts := map[load.Outcome]int{}
	for _, s := range samples {
		counts[s.Outcome]++
	}
	return counts
}
