package evidence

import (
	"net/http"
	"slices"
	"time"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
)

// Errors counts the calls that were answered with a 5xx.
func (e *Evidence) Errors() int {
	return stats.Count(e.Calls, func(c record.Call) bool { return c.End == record.Failed && c.Status >= http.StatusInternalServerError })
}

// ErrorsForLeak is how many errors show a leak in one of thirty.
const ErrorsForLeak = 250

// Refilled reports whether as many calls fitted after the errors as before them.
func (r *Round) Refilled(after Height) bool {
	return after.Peak > r.InSlow.Peak-max(1, r.InSlow.Peak/20)
}

// Shrunk reports whether the calls levelled off lower after the errors, the last time that the drill looked.
func (r *Round) Shrunk() bool { return r.ShrunkIn(record.SlowAgain) }

// ShrunkIn is Shrunk for the phases of a kind.
func (r *Round) ShrunkIn(kind record.Kind) bool {
	after := stats.Each(r.PhasesOf(kind), r.HeightIn)
	return len(after) > 0 && after[len(after)-1].Capped && !r.Refilled(after[len(after)-1])
}

// Leaked reports whether one steady level before the errors has become a clearly lower one. The level wanders
// if a limit adapts, or if several processes have one each.
func (r *Round) Leaked() bool { return r.LeakedIn(record.SlowAgain) }

// LeakedIn is Leaked for the phases of a kind.
func (r *Round) LeakedIn(kind record.Kind) bool {
	after, before := stats.Each(r.PhasesOf(kind), r.HeightIn), r.InSlow.Peak
	return r.ShrunkIn(kind) && len(after) == 2 && after[0].Peak == after[1].Peak && after[1].Peak <= before-min(3, before/2) &&
		(!r.InHung.Capped || r.InHung.Peak > after[1].Peak) && !r.slowerBy(r.PhasesOf(kind)[0])
}

// slowerBy reports whether the callers' own work had come to take much longer by a phase. That keeps permits busy between calls.
func (r *Round) slowerBy(p record.Phase) bool {
	return slices.ContainsFunc(r.Callers, func(i int) bool { return r.Usual(i, p.From).Typical-r.Usual(i, r.Slow.From).Typical > p.Delay/10 })
}

// Blurred reports whether the callers' work, just before a phase of a kind, was slow enough to explain half of the fall
// in it. slowerBy misses that, since the drill takes no new baseline while they are not late, or while the machine stalls.
func (r *Round) Blurred(kind record.Kind) bool {
	for _, p := range r.PhasesOf(kind) {
		peak, before := r.HeightIn(p).Peak, record.Span{From: p.From - WellFor, To: p.From}
		for _, i := range r.Callers {
			extra := stats.Median(Latencies(r.rightIn(before, i))) - r.Usual(i, r.Slow.From).Typical
			if 2*time.Duration(peak)*extra > time.Duration(r.InSlow.Peak-peak)*r.hold(p, i) {
				return true
			}
		}
	}
	return false
}
