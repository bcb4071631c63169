package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/live"
)

func setCommand() *cobra.Command {
	var dir string
	cmd := &cobra.Command{
		Use:   "set NAME=VALUE...",
		Short: "Change settings of the live stack",
		Long: `Change settings of the live stack, with no restart. If any is wrong, none is changed.
With no arguments, list the settings that are not at their defaults.`,
		Example: `  lab set payment.latency=600ms
  lab set order.pool.size 10`,
		ValidArgsFunction: completeSettings,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 2 && !strings.Contains(args[0], "=") {
				args = []string{args[0] + "=" + args[1]}
			}
			values, err := parseSettings(args)
			if err != nil {
				return err
			}
			s, err := openLive(dir)
			if err != nil {
				return err
			}
			activity := live.Current(dir)
			if activity.Secret() {
				return live.ErrSecret
			}
			if len(args) == 0 {
				changes, err := live.ChangedFrom(cmd.Context(), s, catalog.Defaults())
				if err == nil {
					printChanges(cmd.OutOrStdout(), changes, "Every setting is at its default.")
				}
				return err
			}
			if activity != nil && activity.Kind == live.KindRun {
				cmd.PrintErrf("This changes the live stack. '%s' has a stack of its own: use its --set.\n", activity)
			}
			changes, err := live.Set(cmd.Context(), s, values)
			if err == nil {
				printChanges(cmd.OutOrStdout(), changes, "Nothing changed: the stack already had those values.")
			}
			return err
		},
	}
	dataFlag(cmd, &dir)
	return cmd
}

func resetCommand() *cobra.Command {
	var dir string
	cmd := &cobra.Command{
		Use:   "reset",
		Short: "End any hold, and return the live stack to the settings that it started with",
		Long:  "End any hold, mystery or load from the console, and give each process the settings that it started with. Orders are kept.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := openLive(dir)
			if err != nil {
				return err
			}
			activity, err := live.StopCurrent(cmd.Context(), dir)
			if err != nil {
				return err
			}
			if activity != nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Ended '%s'.\n", activity)
			}
			changes, err := live.Reset(cmd.Context(), s)
			if err == nil {
				printChanges(cmd.OutOrStdout(), changes, "Every setting is as its service started.")
			}
			return err
		},
	}
	dataFlag(cmd, &dir)
	return cmd
}

func printChanges(w io.Writer, changes []live.Change, ifNone string) {
	for _, c := range changes {
		fmt.Fprintf(w, "%s: %s -> %s\n", c.Name, c.From, c.To)
	}
	if len(changes) == 0 {
		fmt.Fprintln(w, ifNone)
	}
}

// parseSettings checks each name=value.
func parseSettings(pairs []string) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fmt.Errorf("a setting is given as name=value, such as order.pool.size=20, not %q", pair)
		}
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if _, err := catalog.Parse(name, value); err != nil {
			return nil, err
		}
		values[name] = value
	}
	return values, nil
}
