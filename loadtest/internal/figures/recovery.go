package figures

import (
	"math"
	"time"

	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/spec"
)

const quarter = time.Second / 4

// recovery is the time from the window's start to the good answer from which goodput stays at 90% of
// what is offered. It is nil if the window ends before that.
func (r *Recording) recovery(stream int, w spec.Window) *float64 {
	if r.plan.Streams[stream].Scheduled() {
		return r.scheduledRecovery(stream, w)
	}
	keepsUp := func(from, length time.Duration) bool {
		t := r.Measured(stream, spec.Window{From: from, To: from + length})
		return t.Goodput > 0 && t.Goodput >= 0.9*t.Offered
	}
	steady := w.To
	for from := w.To - time.Second; from >= w.From && keepsUp(from, time.Second); from -= quarter {
		steady = from
	}
	// A burst late in a second can make up for an outage at its start, and that start is no recovery.
	for from := steady; from < w.To; from += quarter {
		if keepsUp(from, quarter) {
			first := w.To
			for _, s := range r.ended(stream, spec.Window{From: from, To: from + quarter}) {
				if s.Outcome == load.Good {
					first = min(first, s.End)
				}
			}
			return new((first - w.From).Seconds())
		}
	}
	return nil
}

// scheduledRecovery is recovery for a random or ramped stream. Even a healthy service ends fewer of those
// requests in some seconds than were due in them, so each is judged with the second in which it was due.
func (r *Recording) scheduledRecovery(stream int, w spec.Window) *float64 {
	schedule, good := r.schedules[stream], map[int]time.Duration{}
	// Requests that were due after last may have been in flight when the load ended, and cannot be judged.
	last := w.To
	for _, s := range r.ended(stream, spec.Window{From: w.From, To: r.plan.Duration}) {
		if s.Outcome == load.Good {
			good[s.Number] = s.End
			if s.End >= r.plan.Duration-time.Second {
				last = min(last, r.plan.Duration-s.Latency-s.Lateness)
			}
		}
	}
	// judge also returns the end of the first good answer to a request that was due in the stretch.
	judge := func(from, length time.Duration) (keepsUp bool, first time.Duration) {
		low, high := schedule.Before(from), schedule.Before(min(from+length, last))
		count, first := 0, w.To
		for n := low; n < high; n++ {
			if end, ok := good[n]; ok {
				count, first = count+1, min(first, end)
			}
		}
		return 10*count >= 9*(high-low), first
	}
	keepsUp := func(from time.Duration) bool {
		// A stall whose requests are all answered afterwards shows as more of a shortfall than chance gives.
		t := r.Measured(stream, spec.Window{From: from, To: from + time.Second})
		ok, _ := judge(from, time.Second)
		return ok && t.Goodput >= 0.9*t.Offered-4*math.Sqrt(t.Offered)
	}
	steady := last
	for from := last - time.Second; from >= w.From && keepsUp(from); from -= quarter {
		steady = from
	}
	if steady < w.From+quarter && steady+time.Second <= last {
		steady = w.From // the steps back from last need not land on it
	}
	for from := steady; from < last; from += quarter {
		if ok, first := judge(from, quarter); ok && first < w.To {
			return new((first - w.From).Seconds())
		}
	}
	return nil
}
