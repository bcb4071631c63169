package run

import (
	"headroom/loadtest/internal/diagnose"
	"headroom/loadtest/internal/machine"
	"headroom/loadtest/internal/model"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

// summary is the finished trial as the result shows it.
func (t *trial) summary() result.Variant {
	v := result.Variant{
		Name: t.variant.Name, Role: t.variant.Role, Title: t.variant.Title,
		Settings:       t.job.differences(t.variant),
		Expected:       t.variant.Expect,
		Evidence:       t.evidence,
		Observation:    t.observation,
		Unaudited:      t.audit == nil,
		OutsideCPU:     t.conditions.OutsideCPU(),
		Conditions:     t.conditions,
		Unfinished:     t.unfinished,
		GeneratorLagMS: t.lagMS(spec.Window{To: t.plan.Duration}),
		Timeline:       t.recording.Timeline(t.job.Lab.Watch),
		Counts:         t.recording.Counts(t.job.Profile.Windows),
	}
	if !t.start.IsZero() {
		v.StalledMS, v.Stall = t.worstStall()
	}
	if t.observation != nil {
		v.Diagnosis = new(diagnose.Of(*t.observation))
	}
	if t.audit != nil {
		v.Violations = t.audit.Violations
	}
	if t.crash != nil {
		v.Crash = t.crash.Error()
	}
	if t.crash != nil && !t.start.IsZero() {
		v.CrashedAt = new(t.crashed.Sub(t.start).Seconds())
		endLatencies(v.Timeline, *v.CrashedAt)
	}
	for _, w := range t.job.Profile.Windows {
		v.Windows = append(v.Windows, t.window(w))
	}
	v.Traffic = v.Windows[0].Streams[0].Traffic
	return v
}

// worstStall returns the most time that a window lost, and describes the stall if that was too much.
func (t *trial) worstStall() (lostMS float64, text string) {
	for _, w := range t.job.Profile.Windows {
		d := machine.Judge(t.conditions, w)
		lostMS = max(lostMS, float64(d.Lost.Milliseconds()))
		if text == "" && d.Stall != "" {
			text = d.Stall + during(w)
		}
	}
	return lostMS, text
}

func (t *trial) lagMS(w spec.Window) float64 {
	return float64(t.recording.GeneratorLag(w).Milliseconds())
}

// endLatencies ends the latency lines at a crash. A refused connection takes no time, and would be
// drawn as the fastest answer of all.
func endLatencies(timeline []result.Series, at float64) {
	for _, s := range timeline {
		if s.Unit == spec.Milliseconds {
			clear(s.Values[min(len(s.Values), max(0, int(at/s.Step))):])
		}
	}
}

// misses leaves out a variant that crashed or stalled, since the model is not to blame for that.
func (t *trial) misses(v result.Variant) (found []result.Miss) {
	if v.Crash != "" || v.Stall != "" || v.Unfinished != "" {
		return nil
	}
	for i, w := range t.job.Profile.Windows {
		for _, s := range v.Windows[i].Streams {
			if missed(s.Traffic, w.Seconds()) && (!t.plan.Random() || !byChance(s.Traffic, w.Seconds())) {
				found = append(found, result.Miss{
					Variant: v.Name, Window: w.Name, Stream: s.Name,
					Predicted: *s.PredictedGoodput, Measured: s.Goodput, LeavesOut: model.LeavesOut(t.plan, w),
				})
			}
		}
	}
	return found
}

func (t *trial) window(w spec.Window) result.Window {
	window := result.Window{Name: w.Name, From: w.From.Seconds(), To: w.To.Seconds(), Gates: []result.Gate{}}
	window.GeneratorLagMS = max(t.lagMS(w), t.lagMS(spec.Window{To: w.To}))
	predicted := model.Goodput(t.plan, w)
	for i, s := range t.plan.Streams {
		traffic := t.recording.Measured(i, w)
		traffic.PredictedGoodput = predicted[i]
		window.Streams = append(window.Streams, result.Stream{Name: s.Name, Users: s.Users, Arrivals: s.Arrivals(), Traffic: traffic})
	}
	for _, gate := range t.job.Lab.Watch {
		window.Gates = append(window.Gates, t.recording.Gate(gate, w))
	}
	for _, row := range t.job.Profile.Show {
		window.Figures = append(window.Figures, result.Figure{Name: row.Name(), Label: row.Label, Value: t.value(row, w), Unit: row.Unit()})
	}
	return window
}

func (t *trial) value(row spec.Row, w spec.Window) *float64 {
	value, divisor := t.sum(row.Figures, w), t.sum(row.Per, w)
	switch {
	case len(row.Per) == 0:
		return value
	case value == nil || divisor == nil || *divisor == 0:
		return nil
	}
	return new(*value / *divisor)
}

func (t *trial) sum(names []string, w spec.Window) *float64 {
	figures := t.job.figures()
	var total float64
	for _, name := range names {
		value := t.recording.Read(figures[name], w)
		if value == nil {
			return nil
		}
		total += *value
	}
	return &total
}
