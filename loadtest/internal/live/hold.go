package live

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/stack"
	"headroom/services/labkit/harness/procgroup"
)

// MaxHold is the longest that a hold may last.
const MaxHold = 8 * time.Hour

// A Hold keeps a lab's load on the live stack for the length of a talk, and switches variant under it.
type Hold struct {
	Window LabWindow
	Stack  *stack.Stack
	Dir    string // the stack's data folder
	Length time.Duration
	// Report is told each second what the requests of that second got, by load.Outcome.
	Report func(variant string, elapsed time.Duration, outcomes OutcomeCounts)

	mu      sync.Mutex
	lease   *Lease // nil except while the load is on
	variant string
	counts  [load.Failed + 1]atomic.Int64
}

// OutcomeCounts counts requests by outcome.
type OutcomeCounts [load.Failed + 1]int64

// Run applies a variant and sends the load until ctx ends, a command ends it, or Length has passed. It
// then gives each process back the settings that it had.
func (h *Hold) Run(ctx context.Context, variant string) (err error) {
	program, _, err := load.FindK6()
	if err != nil {
		return err
	}
	group, err := procgroup.New()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, group.Close()) }()
	values, err := h.Window.Settings(variant)
	if err != nil {
		return err
	}
	if want, have := h.Window.variant(variant).Replicas, len(h.Stack.Admins(ctx, "order")); want > 0 && want != have {
		return fmt.Errorf("%s needs %d replicas of order, and the stack has %d: start it with `lab up --replicas %[2]d`, or `docker compose up --scale order=%[2]d`",
			variant, want, have)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	restored := make(chan struct{})
	lease, err := Acquire(ctx, h.Dir, KindHold, func(command Command) error {
		if command.Variant != "" {
			return h.Switch(ctx, command.Variant)
		}
		stop()
		<-restored
		return nil
	})
	if err != nil {
		return err
	}
	defer func() {
		close(restored)
		err = errors.Join(err, lease.Release())
	}()

	restore, err := h.Stack.Remember(ctx)
	if err != nil {
		return err
	}
	defer func() {
		h.set(nil, "")
		err = errors.Join(err, restore(context.WithoutCancel(ctx)))
	}()
	if err := h.Stack.Patch(ctx, values); err != nil {
		return err
	}
	h.set(lease, variant)
	if err := lease.Publish(h.Window.Lab.Name, variant, nil); err != nil {
		return err
	}
	if err := h.load(ctx, load.Driver{Program: program, Group: group}, variant, lease.Metrics); ctx.Err() == nil {
		return err
	}
	return nil
}

func (h *Hold) set(lease *Lease, variant string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lease, h.variant = lease, variant
}

// Switch changes only the settings in which the two variants differ, so that what the presenter has
// set by hand stays.
func (h *Hold) Switch(ctx context.Context, variant string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	next, err := h.Window.Settings(variant)
	if err != nil {
		return err
	}
	if h.lease == nil {
		return errors.New("the hold is starting or ending; try again")
	}
	if h.Window.variant(variant).Client != h.Window.variant(h.variant).Client {
		return fmt.Errorf("%s has other clients than %s, and so another load; end this hold first", variant, h.variant)
	}
	current, err := h.Window.Settings(h.variant)
	if err != nil {
		return err
	}
	maps.DeleteFunc(next, func(name, value string) bool { return current[name] == value })
	if err := h.Stack.Patch(ctx, next); err != nil {
		return fmt.Errorf("switch to %s: %w", variant, err)
	}
	h.variant = variant
	return h.lease.Publish(h.Window.Lab.Name, variant, nil)
}

func (h *Hold) load(ctx context.Context, k6 load.Driver, variant string, metrics *LoadMetrics) error {
	var reporting sync.WaitGroup
	defer reporting.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return metrics.Send(ctx, k6, h.Stack, load.Load{
		Streams: h.Window.streams(variant, h.Length), Duration: h.Length,
		OnStart:  func(start time.Time) { reporting.Go(func() { h.report(ctx, start) }) },
		OnSample: func(s load.Sample) { h.counts[s.Outcome].Add(1) },
	})
}

func (h *Hold) report(ctx context.Context, start time.Time) {
	for ticks := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		var counts OutcomeCounts
		for outcome := range counts {
			counts[outcome] = h.counts[outcome].Swap(0)
		}
		h.mu.Lock()
		variant := h.variant
		h.mu.Unlock()
		h.Report(variant, time.Since(start), counts)
	}
}
