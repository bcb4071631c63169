package run

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/figures"
	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/stack"
)

// An injector carries out the faults of a plan whose load began at start.
type injector struct {
	running   *stack.Running
	plan      spec.Plan
	start     time.Time
	recording *figures.Recording
	log       *faultLog
}

// injectFaults returns when every fault is over: PostgreSQL is up, and no session is left.
func (t *trial) injectFaults(ctx context.Context, running *stack.Running, start time.Time) error {
	in := injector{running, t.plan, start, t.recording, &t.faults}
	group, ctx := errgroup.WithContext(ctx)
	// Nothing waits for a session, or for PostgreSQL to stop or start.
	for _, fault := range t.plan.Faults {
		if fault.Session != nil {
			group.Go(func() error { return blame(fault, in.runSession(ctx, fault)) })
		}
	}
	group.Go(func() error { return in.interruptPostgres(ctx) })
	group.Go(func() error { return in.changeServices(ctx) })
	return group.Wait()
}

func blame(fault spec.Fault, err error) error {
	if err != nil {
		return fmt.Errorf("the fault at %s: %w", fault.At, err)
	}
	return nil
}

func (in injector) interruptPostgres(ctx context.Context) error {
	for _, fault := range in.plan.Faults {
		if fault.EndsPostgres() {
			if err := in.outage(ctx, fault); err != nil {
				return blame(fault, err)
			}
		}
	}
	return nil
}

func (in injector) outage(ctx context.Context, fault spec.Fault) error {
	if err := in.await(ctx, fault.At); err != nil {
		return err
	}
	text, end := "kill -9 PostgreSQL", in.running.Kill
	if fault.Stop != "" {
		text, end = "stop PostgreSQL", in.running.Halt
	}
	in.mark(fault.At, text)
	if err := end(stack.PostgresProcess); err != nil {
		return err
	}
	if err := in.await(ctx, fault.End()); err != nil {
		return err
	}
	if err := in.running.Restart(ctx, stack.PostgresProcess); err != nil {
		return err
	}
	in.mark(fault.End(), "PostgreSQL is up again")
	return nil
}

// A step is the start of a fault, or its end.
type step struct {
	at    time.Duration
	fault spec.Fault
	ends  bool
}

// changeServices takes one step at a time, so that no patch goes to a service that is starting.
func (in injector) changeServices(ctx context.Context) error {
	var steps []step
	for _, fault := range in.plan.Faults {
		steps = append(steps, step{fault.At, fault, false})
		if fault.For > 0 {
			steps = append(steps, step{fault.End(), fault, true})
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(a.at, b.at) })
	for _, s := range steps {
		if err := in.await(ctx, s.at); err != nil {
			return err
		}
		if err := in.take(ctx, s); err != nil {
			return blame(s.fault, err)
		}
	}
	return nil
}

func (in injector) take(ctx context.Context, s step) error {
	var changes []string
	kills := s.fault.Kill != "" && !s.fault.EndsPostgres()
	if kills {
		changes = append(changes, "kill -9 "+s.fault.Kill)
	}
	// Where faults overlap, what is in force may come from another.
	inForce, values := in.plan.SettingsAt(s.at), map[string]string{}
	before := in.plan.SettingsAt(s.at - 1)
	for _, name := range slices.Sorted(maps.Keys(s.fault.Set)) {
		values[name] = cmp.Or(inForce[name], catalog.Defaults()[name])
		replaced := slices.ContainsFunc(in.plan.Faults, func(f spec.Fault) bool { return f.At == s.at && f.Set[name] != "" })
		if !s.ends || inForce[name] != before[name] && !replaced {
			changes = append(changes, name+" = "+values[name])
		}
	}
	if len(changes) == 0 {
		return nil
	}
	if s.ends {
		changes[0] = "back to " + changes[0]
	}
	in.mark(s.at, strings.Join(changes, ", "))
	if !kills {
		return in.running.Patch(ctx, values)
	}
	if err := in.running.Kill(s.fault.Kill); err != nil {
		return err
	}
	if err := in.running.Restart(ctx, s.fault.Kill); err != nil {
		return err
	}
	return in.running.Patch(ctx, inForce) // the new process knows nothing of earlier faults
}

// await waits until a time since the start of the load.
func (in injector) await(ctx context.Context, at time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(time.Until(in.start.Add(at))):
		return nil
	}
}

// mark notes that something which was due at a time happens now.
func (in injector) mark(due time.Duration, text string) { in.log.add(due, time.Since(in.start), text) }

// CheckServer fails if the lab would stop or kill PostgreSQL, and the server is not the runner's own.
func (r *Runner) CheckServer(job *Job) error {
	for _, v := range job.Variants {
		if r.scratch.SharesServer() && slices.ContainsFunc(job.plan(v).Faults, spec.Fault.EndsPostgres) {
			return fmt.Errorf("%s stops or kills PostgreSQL, and here the live stack uses the same server; run it outside compose or Kubernetes, with bin/lab run", job.Lab.Name)
		}
	}
	return nil
}
