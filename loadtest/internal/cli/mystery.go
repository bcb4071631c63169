package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"headroom/loadtest/internal/console"
	"headroom/loadtest/internal/mystery"
	"headroom/loadtest/internal/stack"
)

type mysteryFlags struct {
	dir  string
	json bool
}

// callConsole calls the live stack's console, and prints the answer as JSON or with show.
func callConsole[T any](cmd *cobra.Command, f *mysteryFlags, call func(console.Client) (T, error), show func(io.Writer, T)) (answer T, _ error) {
	if _, err := openLive(f.dir); err != nil {
		return answer, err
	}
	client, err := console.Dial(f.dir)
	if err != nil {
		return answer, err
	}
	if answer, err = call(client); err != nil {
		return answer, err
	}
	if f.json {
		return answer, printJSON(cmd, answer)
	}
	show(cmd.OutOrStdout(), answer)
	return answer, nil
}

func mysteryCommand() *cobra.Command {
	f := &mysteryFlags{}
	var seed int64
	cmd := &cobra.Command{
		Use:   "mystery",
		Short: "Start an incident on the live stack, to diagnose and mend",
		Long: `Put the live stack in trouble, and hide its settings. Work out what has run out from the console,
Grafana, traces and profiles. Then answer, mend it with 'lab set', and check. The same seed gives
everyone the same incident. It lasts until 'lab reset', or an hour, and leaves the default settings.`,
		Example: `  lab mystery --seed 47
  lab mystery answer workers too_few_workers
  lab mystery check`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var chosen *int64
			if cmd.Flags().Changed("seed") {
				chosen = &seed
			}
			start := func(c console.Client) (mystery.View, error) { return c.StartMystery(cmd.Context(), chosen) }
			_, err := callConsole(cmd, f, start, func(w io.Writer, m mystery.View) {
				fmt.Fprintf(w, "Mystery %d\n\n%s\n\nLook at the console, and when you know:\n  lab mystery answer RESOURCE CAUSE%s\n\nResources: %s\n"+
					"Causes: see 'lab help diagnose'\n", m.Seed, m.Story, dataArgument(f.dir), strings.Join(mystery.Resources(), ", "))
			})
			return err
		},
	}
	cmd.Flags().Int64Var(&seed, "seed", 0, fmt.Sprintf("which incident, from 0 to %d (default: any)", mystery.MostSeed))
	cmd.PersistentFlags().StringVar(&f.dir, "data", stack.DefaultFolder, "the live stack's data `folder`")
	cmd.PersistentFlags().BoolVar(&f.json, "json", false, "print one line of JSON")
	cmd.AddCommand(answerCommand(f), recoveryCommand(f))
	return cmd
}

func answerCommand(f *mysteryFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "answer RESOURCE CAUSE",
		Short: "Name what ran out and why; exits with 1 if that is wrong",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("give a resource and a cause, such as: lab mystery answer workers too_few_workers")
			}
			guess := mystery.Guess{Resource: args[0], Cause: args[1]}
			answer := func(c console.Client) (mystery.View, error) { return c.AnswerMystery(cmd.Context(), guess) }
			m, err := callConsole(cmd, f, answer, printAnswer)
			if err == nil && *m.Guess != *m.Truth {
				return exitError{exitRefuted}
			}
			return err
		},
	}
}

func printAnswer(w io.Writer, m mystery.View) {
	verdict := "Wrong."
	if *m.Guess == *m.Truth {
		verdict = "Right."
	} else if m.Guess.Resource == m.Truth.Resource {
		verdict = "The right resource, and the wrong cause."
	}
	fmt.Fprintf(w, "%s It is %s, %s.\n\n", verdict, m.Truth.Resource, m.Truth.Cause)
	for _, reason := range m.RuledOut {
		fmt.Fprintf(w, "%s\n\n", reason)
	}
	fmt.Fprintf(w, "%s\n\nThe incident set:\n", m.Diagnosis)
	for _, name := range slices.Sorted(maps.Keys(m.Settings)) {
		fmt.Fprintf(w, "  %s=%s\n", name, m.Settings[name])
	}
	fmt.Fprintf(w, "\nRemove the cause with 'lab set', so that goodput is at least %.0f a second. Leave the providers and faults as they are.\n"+
		"Then run 'lab mystery check'.\n", m.Target)
}

func recoveryCommand(f *mysteryFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "check",
		Short: "Check that the cause is gone and goodput is back; exits with 1 if not",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			check := func(c console.Client) (mystery.Recovery, error) { return c.CheckMystery(cmd.Context()) }
			r, err := callConsole(cmd, f, check, func(w io.Writer, r mystery.Recovery) {
				if r.Finding == mystery.CannotTell {
					fmt.Fprintf(w, "%s\n%s\n", r.Headline, r.Explanation)
					return
				}
				fmt.Fprintf(w, "%s Goodput is %.0f a second, and the target is %.0f.\n%s\n", r.Headline, r.Goodput, r.Target, r.Explanation)
			})
			if err == nil && !r.Mended {
				return exitError{exitRefuted}
			}
			return err
		},
	}
}
