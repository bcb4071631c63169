package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"headroom/loadtest/internal/audit"
	"headroom/loadtest/internal/figures"
	"headroom/loadtest/internal/load"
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

	recording *figures.Recording
	monitor   *machine.Monitor
	// start is when the load began, or zero if it never did.
	start       time.Time
	k6Stalls    []load.Stall
	faults      faultLog
	conditions  result.Conditions
	audit       *audit.Report
	crash       error
	crashed     time.Time
	evidence    []result.Evidence
	observation *result.Observation
	unfinished  string
	// outcome is the summary, once the trial has run.
	outcome result.Variant
}

func (t *trial) run(ctx context.Context) error {
	t.recording = figures.NewRecording(t.plan)
	born := time.Now()
	var err error
	if t.monitor, err = t.Monitor(ctx); err != nil {
		return err
	}
	runErr := t.runOnFreshStack(ctx)
	t.conditions = t.monitor.Stop(cmp.Or(t.start, born), t.k6Stalls...)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	t.recording.AddFact(figures.Crashes, 0)
	if t.crash != nil {
		t.recording.AddFact(figures.Crashes, 1)
	}
	if excuse := machine.Excuse(t.conditions, runErr); excuse != "" {
		t.unfinished = fmt.Sprintf("did not finish, and %s: %v", excuse, runErr)
		return nil
	}
	return runErr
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
