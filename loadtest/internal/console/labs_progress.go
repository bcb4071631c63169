package console

import (
	"context"
	"slices"
	"time"

	"headroom/loadtest/internal/live"
	"headroom/loadtest/internal/spec"
)

// labsState is the Labs panel's part of the state.
type labsState struct {
	// Running names the lab that the console is running, and Progress says how far it is.
	Running  string    `json:"running"`
	Progress *progress `json:"progress"`
	LastRun  *runEnd   `json:"last_run"`
}

// A progress is the place of a run among its variants.
type progress struct {
	// Variant counts from 1. It is 0 until the first has its load.
	Variant  int    `json:"variant"`
	Variants int    `json:"variants"`
	Name     string `json:"name"`
	Title    string `json:"title"`
	// Loading is false between variants, while one is audited and the next one starts.
	Loading bool `json:"loading"`
	// Share of the run that is done is an estimate from the lab's plan.
	Share float64 `json:"share"`
}

// labsState is called with mu held. The activity may be nil.
func (c *console) labsState(activity *live.Activity) labsState {
	if c.run == nil {
		return labsState{LastRun: c.lastEnd}
	}
	lab := c.run.lab
	p := &progress{Variants: len(lab.Variants)}
	if i := slices.IndexFunc(lab.Variants, func(v spec.Variant) bool { return v.Name == c.run.variant }); i >= 0 {
		p.Variant, p.Name, p.Title = i+1, lab.Variants[i].Name, lab.Variants[i].Title
		p.Loading = activity != nil && activity.Variant != ""
		p.Share = (float64(i) + min(1, time.Since(c.run.since).Seconds()/variantTime(lab).Seconds())) / float64(p.Variants)
	}
	return labsState{Running: lab.Name, Progress: p}
}

// variantTime is about how long one variant takes, with the start of its stack.
func variantTime(lab *spec.Lab) time.Duration { return lab.Short.Plan.Duration + 2*time.Second }

// followVariants notes when each variant's load begins, whether or not a page is open.
func (c *console) followVariants(ctx context.Context, run *labRun) {
	for ticks := time.Tick(200 * time.Millisecond); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		activity := live.Current(c.Dir)
		c.mu.Lock()
		if activity != nil && activity.Variant != "" && activity.Variant != run.variant {
			run.variant, run.since = activity.Variant, time.Now()
		}
		c.mu.Unlock()
	}
}
