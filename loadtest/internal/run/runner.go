// Package run runs a lab: each variant on a fresh stack under the same load, and then the
// verdict. It knows no lab by name.
package run

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"time"

	"headroom/loadtest/internal/diagnose"
	"headroom/loadtest/internal/figures"
	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/machine"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/stack"
)

// Runner runs labs, one at a time.
type Runner struct {
	scratch     *stack.Scratch
	k6          load.Driver
	machine     result.Machine
	progress    *Progress
	observer    Observer
	onSecondRun func(result.SecondRun)
	env         []string
	// neighbours has the PostgreSQL server, if that is shared and so no child of ours.
	neighbours []machine.Neighbour
	disconnect func()
}

// Options configure New.
type Options struct {
	stack.ScratchOptions
	// Observer may be nil.
	Observer Observer
	// OnSecondRun, if set, is told of each variant that runs once more, before it does.
	OnSecondRun func(result.SecondRun)
}

// An Observer shows each variant's load elsewhere, such as on the live stack's dashboards.
type Observer interface {
	// Observe returns l with its callbacks wrapped. end is called when k6 has exited.
	Observe(lab, variant string, s *stack.Stack, l load.Load) (_ load.Load, end func() error, err error)
}

// New finds k6 and prepares a database. Close must follow.
func New(ctx context.Context, opts Options, progress *Progress) (*Runner, error) {
	program, version, err := load.FindK6()
	if err != nil {
		return nil, err
	}
	scratch, err := stack.NewScratch(ctx, opts.ScratchOptions)
	if err != nil {
		return nil, err
	}
	var env []string
	if endpoint := os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT"); endpoint != "" && opts.Observer != nil {
		env = append(env, "OTEL_EXPORTER_OTLP_ENDPOINT="+endpoint) // so that the dashboards' exemplars lead somewhere
	}
	r := &Runner{
		disconnect:  func() {},
		scratch:     scratch,
		k6:          load.Driver{Program: program, Group: scratch.Group()},
		progress:    progress,
		observer:    opts.Observer,
		onSecondRun: opts.OnSecondRun,
		env:         env,
		machine: result.Machine{
			OS: runtime.GOOS, Arch: runtime.GOARCH, Cores: runtime.NumCPU(),
			Go: runtime.Version(), K6: version, Postgres: scratch.PostgresVersion(),
		},
	}
	if opts.Server != "" {
		var server machine.Neighbour
		server, r.disconnect = machine.Postgres(ctx, opts.Server)
		r.neighbours = []machine.Neighbour{server}
	}
	return r, nil
}

// Monitor starts to record the conditions of a measurement on the runner's stacks.
func (r *Runner) Monitor(ctx context.Context) (*machine.Monitor, error) {
	return machine.Start(ctx, r.neighbours...)
}

// Scratch returns the source of the runner's stacks, for use between runs.
func (r *Runner) Scratch() *stack.Scratch { return r.scratch }

// Close ends every process and removes all scratch data.
func (r *Runner) Close() error {
	r.disconnect()
	return r.scratch.Close()
}

// Run returns the job's result, or with repeats that of the first run with the worst verdict.
func (r *Runner) Run(ctx context.Context, job *Job) (*result.Result, error) {
	if err := r.CheckServer(job); err != nil {
		return nil, err
	}
	r.progress.introduce(job)
	started := time.Now()
	var worst *result.Result
	var repeats []result.Repeat
	for n := 1; n <= job.Repeat; n++ {
		if job.Repeat > 1 {
			r.progress.say("Run %d of %d", n, job.Repeat)
		}
		res, err := r.once(ctx, job)
		if err != nil {
			return nil, err
		}
		if worst == nil || result.Worse(res.Verdict, worst.Verdict) {
			worst = res
		}
		repeat := result.Repeat{Verdict: res.Verdict, Claims: res.Claims, Goodput: map[string]float64{}}
		for _, v := range res.Variants {
			repeat.Goodput[v.Name] = v.Goodput
		}
		repeats = append(repeats, repeat)
	}
	if job.Repeat > 1 {
		worst.Repeats = repeats
	}
	worst.Started, worst.Seconds = started, time.Since(started).Seconds()
	return worst, nil
}

// once runs every variant. Those whose disturbance stands in the way of a verdict run a second time, and
// that run replaces the first.
func (r *Runner) once(ctx context.Context, job *Job) (*result.Result, error) {
	trials := map[string]*trial{}
	try := func(v spec.Variant) error {
		t := &trial{Runner: r, job: job, variant: v, plan: job.plan(v)}
		if err := t.run(ctx); err != nil {
			return fmt.Errorf("%s, variant %s: %w", job.Lab.Name, v.Name, err)
		}
		t.outcome, trials[v.Name] = t.summary(), t
		r.progress.finished(job, t.outcome)
		return nil
	}
	for _, v := range job.Variants {
		if err := try(v); err != nil {
			return nil, err
		}
	}
	res, again := r.conclude(job, trials)
	if len(again) == 0 {
		return res, nil
	}
	for _, second := range again {
		r.progress.say("  %s was disturbed, so it runs once more: %s", second.Variant, second.Reason)
		if r.onSecondRun != nil {
			r.onSecondRun(second)
		}
		if err := try(trials[second.Variant].variant); err != nil {
			return nil, err
		}
	}
	res, _ = r.conclude(job, trials)
	res.SecondRuns = again
	return res, nil
}

// conclude puts the variants' trials together, and judges them.
func (r *Runner) conclude(job *Job, trials map[string]*trial) (_ *result.Result, again []result.SecondRun) {
	res := &result.Result{
		Schema: result.Schema, Lab: job.Lab.Name, Title: job.Lab.Title, Profile: job.Profile.Name,
		Note: job.Profile.Note, Overrides: job.Overrides, Machine: r.machine, Skipped: job.Skipped,
	}
	recordings, faults := map[string]*figures.Recording{}, map[string]*faultLog{}
	for _, v := range job.Variants {
		t := trials[v.Name]
		res.Variants = append(res.Variants, t.outcome)
		res.PredictionMisses = append(res.PredictionMisses, t.misses(t.outcome)...)
		recordings[v.Name], faults[v.Name] = t.recording, &t.faults
	}
	res.Faults = mergeFaults(res.Variants, faults)

	var knee string
	if res.Sweep, knee = job.sweep(res); res.Sweep != nil {
		recordings[spec.Knee] = recordings[knee]
	}
	diagnose.Reconsider(res)
	used := job.figures()
	return res, job.judge(res, func(ref spec.Reference) *float64 {
		if recordings[ref.Variant] == nil {
			return nil // the sweep has no knee
		}
		return recordings[ref.Variant].Read(used[ref.Figure], ref.Window)
	}, job.shortfalls(systemBacklog(), recordings))
}
