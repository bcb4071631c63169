package cli

import (
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"headroom/loadtest/internal/chaos"
	"headroom/loadtest/internal/sheet"
)

func chaosCommand() *cobra.Command {
	opts := chaos.Options{Rate: 100}
	opts.Reference = true
	var kills, others int
	cmd := &cobra.Command{
		Use:   "chaos",
		Short: "Cause crashes and other faults in a temporary stack under load, then check the money and every answer",
		Long: `Send 100 requests a second to two replicas of the program that 'lab copy' hands out. Meanwhile kill
it, send it SIGTERM, restart PostgreSQL and auth, lose payment's replies, hang payment, cut
connections, and let clients leave. Its settings cannot change while it runs, so last change those
of the labs' order service, on a second stack. It takes about eight minutes.

With --soak, end no process, and check that goroutines, open files and memory do not grow.

Exits with 0 if every target is met, and 1 if one is missed.`,
		Example: `  lab chaos --seed 7 --kills 10 --others 1
  lab chaos --soak 30m`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case kills < 0 || kills > 1000 || others < 0 || others > 50:
				return errors.New("--kills must be from 0 to 1000, and --others from 0 to 50")
			case opts.Soak == 0:
				opts.Faults = chaos.Schedule(opts.Seed, kills, others)
			case opts.Soak < 4*time.Minute || opts.Soak > 50*time.Minute:
				return errors.New("--soak must be from 4m to 50m")
			}
			done := 0
			opts.OnRecovery = func(fault string, took time.Duration) {
				done++
				cmd.PrintErrf("%3d  %s: recovered in %.1f s\n", done, fault, took.Seconds())
			}
			runs := []chaos.Options{opts}
			if flips := opts; others > 0 && opts.Soak == 0 {
				flips.Reference, flips.Faults = false, slices.Repeat([]string{chaos.FaultFlipSettings}, others)
				runs = append(runs, flips)
			}
			out := &sheet.Sheet{Out: cmd.OutOrStdout()}
			for _, run := range runs {
				report, err := chaos.Run(cmd.Context(), run)
				if err != nil {
					return err
				}
				out.Note("on %s:", map[bool]string{true: "order-reference", false: "the labs' order service"}[run.Reference])
				report.Judge(out)
			}
			return exitFor(out)
		},
	}
	cmd.Flags().Uint64Var(&opts.Seed, "seed", 1, "decides the order of the faults and the mix of requests")
	cmd.Flags().IntVar(&kills, "kills", 100, "how often to kill -9 a replica of order")
	cmd.Flags().IntVar(&others, "others", 5, "how often each other fault happens")
	cmd.Flags().DurationVar(&opts.Soak, "soak", 0, "instead, run for this long and look for leaks")
	cmd.MarkFlagsMutuallyExclusive("soak", "kills")
	cmd.MarkFlagsMutuallyExclusive("soak", "others")
	return cmd
}

func exitFor(out *sheet.Sheet) error {
	if out.Missed > 0 {
		return exitError{exitRefuted}
	}
	return nil
}
