package run

import (
	"context"
	"errors"
	"fmt"
	"time"

	"headroom/loadtest/internal/audit"
	"headroom/loadtest/internal/figures"
	"headroom/loadtest/internal/machine"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/stack"
)

// trial is one variant's life, from an empty database to the audit.
type trial struct {
	*Runner
	job     *Job
	variant spec.Variant
	plan    spec.Plan

	recording   *figures.Recording
	heartbeat   *machine.Heartbeat
	stalls      stallLog
	faults      faultLog
	conditions  conditions
	audit       *audit.Report
	crash       error
	crashed     time.Time
	evidence    []result.Evidence
	observation *result.Observation
	// unfinished is an error that was put down to a stall, or to other programs' use of the machine.
	unfinished error
}

func (t *trial) run(ctx context.Context) error {
	t.recording = figures.NewRecording(t.plan)
	before, err := machine.ReadCPU()
	if err != nil {
		return err
	}
	t.heartbeat = machine.StartHeartbeat()
	defer t.heartbeat.Stop()
	runErr := t.runOnFreshStack(ctx)
	t.stalls.Lab = t.heartbeat.Stalls()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	t.recording.AddFact(figures.Crashes, 0)
	if t.crash != nil {
		t.recording.AddFact(figures.Crashes, 1)
	}
	after, err := machine.ReadCPU()
	if err != nil {
		return err
	}
	t.conditions.Busy, t.conditions.Outside, t.conditions.Stolen = after.Since(before)
	t.conditions.GeneratorLag = t.recording.GeneratorLag()

	switch stall := LongStall(t.stalls.Lab); {
	case runErr != nil && stall != "":
		t.unfinished = fmt.Errorf("%s: %w", stall, runErr)
	case t.conditions.starved() && errors.Is(runErr, context.DeadlineExceeded):
		t.unfinished = runErr
	default:
		return runErr
	}
	return nil
}

func (t *trial) runOnFreshStack(ctx context.Context) (err error) {
	t.progress.status("%s: starting", t.variant.Name)
	shape := stack.Shape{Replicas: t.plan.Replicas, MaxConnections: t.plan.MaxConnections, NoSuperuser: len(spec.Sessions(t.plan.Faults)) > 0}
	running, err := t.scratch.StartShaped(ctx, shape, t.plan.Settings, t.env...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, running.Stop()) }()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- t.exercise(ctx, running) }()

	select {
	case t.crash = <-running.Died():
		t.crashed = time.Now()
		if t.variant.Expect != spec.Crash {
			cancel()
		}
		<-done // whose error, if any, is that the dead service did not answer
		return nil
	case err = <-done:
	}
	if err == nil || ctx.Err() != nil {
		return err
	}
	// A refused connection can bring the news of a death before the process is reaped.
	select {
	case t.crash = <-running.Died():
		t.crashed = time.Now()
		return nil
	case <-time.After(250 * time.Millisecond):
		return err
	}
}

func (t *trial) exercise(ctx context.Context, running *stack.Running) error {
	if err := t.load(ctx, running); err != nil {
		return err
	}
	return t.checkMoney(ctx, running.Stack)
}

func (t *trial) disturbances(v result.Variant) (found []string) {
	if v.Stall != "" {
		found = append(found, v.Name+": "+v.Stall)
	}
	found = append(found, t.conditions.disturbances(v.Name)...)
	if t.unfinished != nil {
		found = append(found, fmt.Sprintf("%s: did not finish: %v", v.Name, t.unfinished))
	}
	return found
}
