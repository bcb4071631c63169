package workshop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"headroom/loadtest/internal/archive"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spring"
	"headroom/services/labkit/harness/procgroup"
)

// drillWithin ends a drill that a busy machine draws out.
const drillWithin = 3 * time.Minute

// neverFound fail any project. They need not hold, because a drill with no errors cannot show that.
var neverFound = []requirement{
	{"crash", "The service stays up", "The check gives it 256 MB of heap."},
	{"no_recovery", "The service is well again soon after payment is", "Give each permit back in a finally block. A breaker must close within seconds."},
}

func (c *check) runSpring(ctx context.Context, group *procgroup.Group) (err error) {
	program, err := c.buildSpring(ctx, group)
	if err != nil {
		return err
	}
	c.add(Compile, "The code compiles", "")

	c.Begin(Behaviour)
	output, err := os.Create(filepath.Join(group.TempDir(), "shop.log"))
	if err != nil {
		return err
	}
	defer output.Close()
	log := springLog(output.Name())
	shop, err := program.Open(ctx, group, spring.Options{Log: output, Relay: c.project.Drill.OnlyPool})
	if start, ok := errors.AsType[spring.StartError](err); ok {
		c.notStarted(start, log)
		return nil
	} else if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, shop.Close()) }()
	customer, err := newCustomer(ctx, shop, log)
	if err != nil {
		return err
	}
	defer customer.close()

	if err := c.trySpringRules(customer, Behaviour, c.Rules); err != nil || c.grade.Verdict != Pass {
		return err
	}
	c.Begin(Load)
	return c.drill(ctx, customer)
}

func (c *check) notStarted(err error, log springLog) {
	const text = "The service starts"
	if cause := log.cause(0); cause != "" || !errors.Is(err, context.DeadlineExceeded) {
		c.add(Behaviour, text, cmp.Or(cause, err.Error()))
		return
	}
	c.undecided(Behaviour, text, "It logged no error, but did not listen on the port of SERVER_PORT within a minute.", "the service did not start in time")
}

// undecided records a requirement that neither held nor failed.
func (c *check) undecided(stage, text, seen, reason string) {
	if !slices.Contains(c.grade.Disturbances, reason) {
		c.grade.Disturbances = append(c.grade.Disturbances, reason)
	}
	c.record(Finding{Stage: stage, Text: text, Seen: seen, Disturbed: true})
}

// trySpringRules stops at the first rule that fails.
func (c *check) trySpringRules(customer *customer, stage string, sets []string) error {
	stop, err := customer.openProvider()
	if err != nil {
		return err
	}
	defer stop()
	for _, set := range sets {
		for _, rule := range springRuleSets[set] {
			seen := customer.try(rule)
			if customer.err != nil {
				return customer.err
			}
			if c.add(stage, rule.text, seen); seen != "" {
				return nil
			}
		}
	}
	return nil
}

func (c *check) drill(ctx context.Context, customer *customer) error {
	limited, cancel := context.WithTimeout(ctx, drillWithin)
	defer cancel()
	res, _, err := customer.shop.Drill(limited, c.project.Drill, func(string) {})
	if err != nil {
		select {
		case <-customer.shop.Done():
			c.add(Load, neverFound[0].Text, customer.shop.ExitError().Error())
		default:
			c.undecided(Load, "The service can be drilled", fmt.Sprintf("The drill stopped: %v", err), "the drill did not finish")
		}
		return nil
	}
	if c.judgeDrill(res); len(res.Findings) > 0 {
		results, err := archive.Open(filepath.Join(c.Dir, reports))
		if err == nil {
			err = results.SaveDrill(res)
		}
		c.grade.Report = res.Report
		return err
	}
	// A rule that fails explains better why the drill could not tell.
	if err := c.trySpringRules(customer, Load, c.project.RulesAfter); err != nil || c.grade.Verdict == Fail {
		return err
	}
	c.judgeUntold(res)
	return nil
}

// judgeDrill records what was found and what held. It leaves in res only the findings that it reported.
func (c *check) judgeDrill(res *result.Drill) {
	reported := c.judgeCauses(res, c.project.MustHold)
	if len(reported) == 0 { // or else they follow from the flaw, and their hints would mislead
		reported = c.judgeCauses(res, neverFound)
	}
	res.Findings = reported
}

func (c *check) judgeCauses(res *result.Drill, requirements []requirement) (found []result.Finding) {
	for _, r := range requirements {
		if i := slices.IndexFunc(res.Findings, func(f result.Finding) bool { return f.Cause == r.Cause }); i >= 0 {
			found = append(found, res.Findings[i])
			c.add(Load, r.Text, res.Findings[i].Evidence+"\nHint: "+r.Hint)
		} else if _, held := noteOn(res.Held, r); held {
			c.add(Load, r.Text, "")
		}
	}
	return found
}

// judgeUntold keeps a project from passing on a check that did not hold. It fails if its own behaviour hid the answer.
func (c *check) judgeUntold(res *result.Drill) {
	for _, r := range c.project.MustHold {
		if _, held := noteOn(res.Held, r); held {
			continue
		}
		note, _ := noteOn(res.CannotTell, r)
		if seen := "The drill cannot tell. " + note.Text; note.Inconclusive {
			c.undecided(Load, r.Text, seen, "the drill could not tell")
		} else {
			c.add(Load, r.Text, seen+"\nHint: "+r.Hint)
		}
	}
}

func noteOn(notes []result.DrillNote, r requirement) (result.DrillNote, bool) {
	if i := slices.IndexFunc(notes, func(n result.DrillNote) bool { return n.Cause == r.Cause }); i >= 0 {
		return notes[i], true
	}
	return result.DrillNote{}, false
}
