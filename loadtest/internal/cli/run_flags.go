package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/live"
	"headroom/loadtest/internal/run"
	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/stack"
)

const maxRepeat = 100

type runFlags struct {
	all, json, full, diagnose bool
	set, variants             []string
	repeat                    int
	out, data                 string
}

// jobs checks everything that was asked for, so that the last lab's mistake does not wait for the
// first lab's run.
func (f runFlags) jobs(args []string) ([]*run.Job, error) {
	if f.repeat < 1 || f.repeat > maxRepeat {
		return nil, fmt.Errorf("--repeat must be from 1 to %d, not %d", maxRepeat, f.repeat)
	}
	overrides, err := parseSettings(f.set)
	if err != nil {
		return nil, fmt.Errorf("--set: %w", err)
	}
	labs, err := f.labs(args)
	if err != nil {
		return nil, err
	}
	limit, err := stack.DescriptorLimit()
	if err != nil {
		return nil, err
	}
	var jobs []*run.Job
	for _, lab := range labs {
		job, err := run.NewJob(lab, run.Choices{Full: f.full, Variants: f.variants, Overrides: overrides, Repeat: f.repeat})
		if err != nil {
			return nil, err
		}
		if err := job.CheckDescriptors(limit); err != nil {
			return nil, err
		}
		jobs = append(jobs, job)
	}
	return jobs, nil
}

func (f runFlags) labs(args []string) ([]*spec.Lab, error) {
	switch {
	case f.all && len(args) > 0:
		return nil, errors.New("name labs or give --all, not both")
	case f.all:
		return labfile.BuiltIn()
	case len(args) == 0:
		return nil, errors.New("name a lab or a lab file, or give --all; 'lab list' shows the labs")
	}
	var labs []*spec.Lab
	for _, arg := range args {
		lab, err := labfile.Open(arg)
		if err != nil {
			return nil, err
		}
		labs = append(labs, lab)
	}
	return labs, nil
}

// join acquires the lease of the live stack, if there is one. leave must follow.
func (f runFlags) join(cmd *cobra.Command) (opts run.Options, reports string, leave func() error, err error) {
	running, err := openLive(f.data)
	if errors.Is(err, stack.ErrNotRunning) && !cmd.Flags().Changed("data") {
		return opts, "", func() error { return nil }, nil
	} else if err != nil {
		return opts, "", nil, err
	}
	lease, err := live.Acquire(cmd.Context(), f.data, live.KindRun, nil)
	if err != nil {
		return opts, "", nil, err
	}
	opts.Observer = lease
	if running.Attached {
		opts.Server = running.Database
		if f.out == defaultResults {
			reports = running.Lab + "/reports/" // the user cannot open a path in a container
		}
	}
	return opts, reports, lease.Release, nil
}

// Completion has no way to show an error, so a lab that cannot be read offers nothing.

func completeLabs(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	labs, _ := labfile.BuiltIn()
	var names []cobra.Completion
	for _, lab := range labs {
		if strings.HasPrefix(lab.Name, typed) {
			names = append(names, cobra.CompletionWithDesc(lab.Name, lab.Title))
		}
	}
	return names, cobra.ShellCompDirectiveDefault // with no match, the shell offers files
}

func completeVariants(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []cobra.Completion
	for _, arg := range args {
		if lab, err := labfile.Open(arg); err == nil {
			for _, v := range lab.Variants {
				names = append(names, cobra.CompletionWithDesc(v.Name, v.Title))
			}
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func completeSettings(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []cobra.Completion
	for _, d := range catalog.Declarations() {
		names = append(names, cobra.CompletionWithDesc(d.Name+"=", d.Help))
	}
	return names, cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveNoFileComp
}
