package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"headroom/loadtest/internal/blocked"
)

// A flag would show the token to every user of the machine.
const pprofTokenVariable = "PPROF_TOKEN"

func blockedCommand() *cobra.Command {
	var (
		threshold time.Duration
		seconds   float64
		top       int
		asJSON    bool
	)
	cmd := &cobra.Command{
		Use:   "blocked FILE|URL",
		Short: "List the long waits of any Go program by stack, from an execution trace",
		Long: fmt.Sprintf(`List the long waits in a Go execution trace, each under the line of your own code that waited.
For a mutex, it also shows the line that unlocked it, and what that goroutine did meanwhile.

Give a trace file, or the address at which a program serves net/http/pprof.
%s, if set, is sent as a bearer token. A trace may have up to %d MiB.`, pprofTokenVariable, blocked.MaxBytes>>20),
		Example: `  lab blocked localhost:9080
  lab blocked 'http://localhost:6060/debug/pprof/trace?seconds=10'
  lab blocked trace.out --threshold 50ms --json`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case threshold < 0:
				return errors.New("--threshold cannot be negative")
			case top < 0:
				return errors.New("--top cannot be negative")
			case cmd.Flags().Changed("seconds") && seconds == 0:
				return errors.New("--seconds must be above 0")
			}
			source := blocked.Source{Name: args[0], Seconds: seconds, Token: os.Getenv(pprofTokenVariable)}
			report, err := source.Analyze(cmd.Context(), threshold)
			if errors.Is(err, blocked.ErrToken) {
				return fmt.Errorf("%w; set %s", err, pprofTokenVariable)
			}
			if err != nil {
				return err
			}
			if asJSON {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(report)
			}
			_, err = io.WriteString(cmd.OutOrStdout(), report.Text(top))
			return err
		},
	}
	cmd.Flags().DurationVar(&threshold, "threshold", 10*time.Millisecond, "shortest wait to count")
	cmd.Flags().Float64Var(&seconds, "seconds", 0,
		fmt.Sprintf("time to record from a URL, at most %d (default: the URL's, or %d)", blocked.MaxSeconds, blocked.DefaultSeconds))
	cmd.Flags().IntVar(&top, "top", 10, "most stacks to print")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print every stack in full, as one line of JSON")
	return cmd
}
