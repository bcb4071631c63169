package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"headroom/loadtest/internal/bench"
	"headroom/loadtest/internal/sheet"
	"headroom/services/order/baseline"
)

func benchCommand() *cobra.Command {
	opts := bench.Full()
	cmd := &cobra.Command{
		Use:   "bench [PART...]",
		Short: "Measure the reference against its targets for speed and memory",
		Long: `Measure the program that 'lab copy' hands out, with its default settings. All parts take about ten
minutes, and need wrk, k6 and a machine that is doing nothing else.

  start      time until 'lab up' is ready
  read       an order read against bare gin and pgxpool, and against those with otelgin and otelpgx
  collector  reads with a trace collector that never answers
  overload   checkout at 1, 2, 5 and 10 times the load that payment can take
  million    reads, checkout and the reconciler with a million orders stored

Exits with 0 if every target is met, and 1 if one is missed.`,
		ValidArgs: bench.Parts,
		Args:      cobra.OnlyValidArgs,
		RunE: func(cmd *cobra.Command, parts []string) (err error) {
			if opts.Rounds < 1 || opts.Rounds > 100 {
				return errors.New("--rounds must be from 1 to 100")
			}
			if len(parts) == 0 {
				parts = bench.Parts
			}
			if opts.Lab, err = os.Executable(); err != nil {
				return err
			}
			out := &sheet.Sheet{Out: cmd.OutOrStdout()}
			if err := bench.Run(cmd.Context(), opts, parts, out); err != nil {
				return err
			}
			return exitFor(out)
		},
	}
	cmd.Flags().IntVar(&opts.Rounds, "rounds", opts.Rounds, "number of pairs of runs for each ratio")
	return cmd
}

// baselineCommand is how bench runs the bare handler in a process of its own.
func baselineCommand() *cobra.Command {
	return &cobra.Command{
		Use: "baseline ADDRESS", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return baseline.Serve(cmd.Context(), args[0], os.Getenv("ORDER_DATABASE_URL"), nil)
		},
	}
}
