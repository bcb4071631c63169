package workshop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"headroom/loadtest/internal/archive"
	"headroom/loadtest/internal/machine"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/run"
	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/stack"
	"headroom/services/labkit/harness/procgroup"
)

// CheckOptions configure Check.
type CheckOptions struct {
	stack.ScratchOptions
	// Begin is told of each stage as it starts, Found of each finding, and Again of why a stage starts again.
	Begin func(stage string)
	Found func(Finding)
	Again func(reason string)
}

type check struct {
	*Workspace
	CheckOptions
	grade Grade
	log   serviceLog
}

// Check builds the workspace's code into the order service, and tries it on fresh stacks with pinned
// settings: first rule by rule, then under load. A Spring project is built as it is, and its load is the drill.
// An error is not the code's fault.
func (w *Workspace) Check(ctx context.Context, opts CheckOptions) (Grade, error) {
	if _, err := w.Progress(); err != nil {
		return Grade{}, err
	}
	c := &check{Workspace: w, CheckOptions: opts, grade: Grade{Schema: 1, Exercise: w.Name, Verdict: Pass}}
	err := c.run(ctx)
	if ctx.Err() != nil {
		return Grade{}, context.Cause(ctx)
	}
	if compile, ok := errors.AsType[compileError](err); ok {
		c.add(Compile, "The code compiles", string(compile)+compileHint(string(compile)))
	} else if start, ok := errors.AsType[*stack.StartError](err); ok && start.Service == "order" {
		c.add(Behaviour, "The service starts", start.Err.Error())
	} else if err != nil {
		return Grade{}, err
	}
	return c.grade, w.update(func(p *Progress) { p.Checks, p.Passed = p.Checks+1, p.Passed || c.grade.Verdict == Pass })
}

// add records a requirement, which holds if nothing was seen against it.
func (c *check) add(stage, text, seen string) {
	c.record(Finding{Stage: stage, Text: text, Holds: seen == "", Seen: seen})
}

func (c *check) record(finding Finding) {
	c.grade.Findings = append(c.grade.Findings, finding)
	c.Found(finding)
	switch {
	case !finding.Holds && !finding.Disturbed:
		c.grade.Verdict = Fail
	case finding.Disturbed && c.grade.Verdict == Pass:
		c.grade.Verdict = Inconclusive
	}
}

func (c *check) again(reason string) {
	c.grade.SecondTries = append(c.grade.SecondTries, reason)
	c.log.reset()
	c.Again(reason)
}

func (c *check) run(ctx context.Context) (err error) {
	group, err := procgroup.New() // for a folder that outlives no crash
	if err != nil {
		return err
	}
	defer group.Close()

	c.Begin(Compile)
	if c.project != nil {
		return c.runSpring(ctx, group)
	}
	program, err := c.build(ctx, group.TempDir())
	if err != nil {
		return err
	}
	c.add(Compile, "The code compiles", "")

	c.Substitutes, c.Logs = map[string]string{"order": program}, map[string]io.Writer{"order": &c.log}
	c.Env = []string{"ORDER_LOG_EVERY_REPEAT=true"} // an answer's error is found by its trace id
	opts := run.Options{ScratchOptions: c.ScratchOptions, OnSecondRun: func(s result.SecondRun) { c.again(s.Reason) }}
	r, err := run.New(ctx, opts, run.NewProgress(io.Discard, 0))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	if err := c.behaviour(ctx, r); err != nil || len(c.grade.Disturbances) > 0 {
		return err
	}
	return c.load(ctx, r)
}

func (c *check) behaviour(ctx context.Context, r *run.Runner) error {
	c.Begin(Behaviour)
	failure, excuse, err := c.judgeRules(ctx, r)
	if excuse != "" {
		c.again(excuse)
		failure, excuse, err = c.judgeRules(ctx, r)
	}
	if excuse != "" {
		c.grade.Verdict, c.grade.Disturbances = Inconclusive, []string{excuse}
		if failure == nil {
			return nil
		}
	} else if err != nil {
		return err
	}
	for _, rule := range c.rules() {
		if failure != nil && failure.Text == rule.Text {
			c.record(Finding{Stage: Behaviour, Text: rule.Text, Seen: failure.explain(&c.log), Disturbed: excuse != ""})
			break
		}
		c.add(Behaviour, rule.Text, "")
	}
	return nil
}

// judgeRules tries the rules. If the machine can have caused their failure or error, excuse says how.
func (c *check) judgeRules(ctx context.Context, r *run.Runner) (_ *ruleFailure, excuse string, _ error) {
	start := time.Now()
	monitor, err := r.Monitor(ctx)
	if err != nil {
		return nil, "", err
	}
	failure, err := c.tryRules(ctx, r.Scratch())
	conditions := monitor.Stop(start)
	if ctx.Err() != nil {
		return nil, "", context.Cause(ctx)
	}
	return failure, excuseRules(conditions, time.Since(start), failure, err), err
}

func excuseRules(conditions result.Conditions, took time.Duration, failure *ruleFailure, err error) (excuse string) {
	switch {
	case failure == nil:
		excuse = machine.Excuse(conditions, err)
	case failure.seen.late:
		excuse = machine.Judge(conditions, spec.Window{To: took}).Against(false)
	}
	if excuse == "" {
		return ""
	}
	return excuse + ", while the rules were tested"
}

func (c *check) tryRules(ctx context.Context, scratch *stack.Scratch) (*ruleFailure, error) {
	settings := ruleSettings(c.Short.Plan.Settings)
	running, err := scratch.Start(ctx, settings)
	if err != nil {
		return nil, err
	}
	failure, err := runRules(ctx, running, settings, c.rules())
	return failure, errors.Join(err, running.Stop())
}

func (c *check) load(ctx context.Context, r *run.Runner) error {
	c.Begin(Load)
	c.log.reset()
	job, err := run.NewJob(c.Lab, run.Choices{})
	if err != nil {
		return err
	}
	res, err := r.Run(ctx, job)
	if err != nil {
		return err
	}
	yours := res.Variants[0]
	if yours.Crash != "" {
		c.add(Behaviour, "The service stays up under load", yours.Crash+"\nHint: "+crashHint(yours.Crash))
		return nil
	}
	for _, text := range res.Disturbances {
		c.grade.Disturbances = append(c.grade.Disturbances, strings.TrimPrefix(text, yours.Name+": ")) // there is no other variant
	}
	for _, claim := range res.Claims[:len(c.Short.Claims)] {
		seen := ""
		if !claim.Holds {
			seen, c.grade.Evidence = cmp.Or(claim.Advice, "There was no such request or answer, so nothing could be measured."), append(c.log.evidence(), yours.Evidence...)
		}
		c.record(Finding{Stage: Load, Text: claim.Text, Holds: claim.Holds, Seen: seen, Disturbed: claim.Disturbed})
	}
	switch {
	case yours.Unaudited:
		c.record(Finding{Stage: Load, Text: "The money adds up", Seen: "The audit did not finish.", Disturbed: yours.Unfinished != ""})
	case len(yours.Violations) > 0:
		c.add(Money, "The money adds up", fmt.Sprintf("For example, %s.", yours.Violations[0]))
	default:
		c.add(Money, "The money adds up", "")
	}

	results, err := archive.Open(filepath.Join(c.Dir, reports))
	if err == nil {
		err = results.Save(res, c.Lab)
	}
	c.grade.Report = res.Report
	return err
}
