package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"headroom/loadtest/internal/render"
	"headroom/loadtest/internal/render/chart"
	"headroom/loadtest/internal/result"
)

const (
	// A queue is level if its last levelSteps points are all within levelSpread of their mean.
	levelSteps, levelSpread = 4, 0.03
	// longQueue is the length from which a reader expects an overloaded queue to go on growing.
	longQueue = 100
)

// levelAt is the height at which a line ends, if it ends level.
func levelAt(s result.Series) (height float64, level bool) {
	last := chart.Positive(s.Values[max(0, len(s.Values)-levelSteps):])
	if len(last) < levelSteps {
		return 0, false
	}
	for _, v := range last {
		height += v / levelSteps
	}
	return height, !slices.ContainsFunc(last, func(v float64) bool { return math.Abs(v-height) > levelSpread*height })
}

// levelQueue says why a long queue has stopped growing, since a flat line looks as if the overload were over.
func levelQueue(v result.Variant, gate string) []string {
	waiting := timeline(v.Timeline).line(gate, "waiting")
	height, level := levelAt(waiting)
	if !level || height < longQueue {
		return nil
	}
	reason := ceiling(v, gate, height, len(waiting.Values)-levelSteps)
	if reason == "" {
		return nil
	}
	return []string{fmt.Sprintf("The queue stops growing at about %s, because %s.", render.Number(math.Round(height)), reason)}
}

// ceiling names what holds a queue at its height from a step on. It is empty if the run does not show that.
func ceiling(v result.Variant, gate string, height float64, from int) string {
	if keepsAbandonedCalls(v, gate) {
		return "this simulated provider keeps only a set number of calls whose callers have left (abandoned_limit), and drops the others"
	}
	lines := timeline(v.Timeline)
	inUse, _ := levelAt(lines.line(gate, "in use"))
	var lost float64
	for _, s := range lines {
		if limit, _ := levelAt(s); s.Name == "limit" && s.Chart != gate && math.Abs(height+inUse-limit) <= levelSpread*limit {
			return fmt.Sprintf("%s lets only %s requests in at once", s.Chart, render.Number(limit))
		}
		if s.Name == "goodput" {
			lost += lines.count(s.Chart, from, "shed", "failed")
		}
	}
	openLoop := func(s result.Stream) bool { return s.Users == 0 }
	switch {
	case len(v.Windows) > 0 && !slices.ContainsFunc(v.Windows[0].Streams, openLoop):
		return "each user waits for an answer before sending again"
	case lost > 0:
		return "requests are refused or run out of time"
	}
	return ""
}

// keepsAbandonedCalls reports whether a provider that refuses nothing has far more calls than its callers wait for.
func keepsAbandonedCalls(v result.Variant, gate string) bool {
	provider, isProvider := strings.CutSuffix(gate, ".capacity")
	if !isProvider || v.Observation == nil {
		return false
	}
	var queue result.ObservedGate
	var awaited, timedOut float64
	for _, g := range v.Observation.Gates {
		if g.Name() == gate {
			queue = g
		} else if g.Resource == provider {
			awaited, timedOut = awaited+g.InUse, timedOut+g.TimedOut
		}
	}
	return timedOut > 0 && queue.Waiting > awaited && !slices.ContainsFunc(v.Observation.Answers, func(a result.Answer) bool {
		return a.Service == provider && a.Status == "503"
	})
}
