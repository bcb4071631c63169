package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/live"
	"headroom/loadtest/internal/load"
)

func holdCommand() *cobra.Command {
	var window string
	h := &live.Hold{}
	cmd := &cobra.Command{
		Use:   "hold NAME VARIANT",
		Short: "Keep a lab's load running on the live stack, and switch between its variants",
		Long: `Give the live stack the settings of a lab's variant, and keep the lab's load on it until Ctrl-C,
'lab reset' or the time is up. The stack then gets its earlier settings back.

To switch variant under the same load, type its name and press Enter, or run 'lab hold' with the
same lab and the other variant from a second terminal.`,
		Example: `  lab hold tx-scope one-tx
  lab hold tx-scope split-tx`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("name a lab and one of its variants, such as: lab hold tx-scope one-tx")
			}
			return nil
		},
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return completeLabs(cmd, args, typed)
			}
			return completeVariants(cmd, args[:1], typed)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if h.Length < time.Second || h.Length > live.MaxHold {
				return fmt.Errorf("--for must be from 1s to %s, not %s", live.MaxHold, h.Length)
			}
			lab, err := labfile.Open(args[0])
			if err != nil {
				return err
			}
			if h.Window, err = live.NewLabWindow(lab, window); err != nil {
				return err
			}
			if _, err := h.Window.Settings(args[1]); err != nil {
				return err
			}
			if h.Stack, err = openLive(h.Dir); err != nil {
				return err
			}
			if activity := live.Current(h.Dir); activity != nil && activity.Kind == live.KindHold && activity.Lab == lab.Name {
				return switchHold(cmd, activity, args[1])
			}
			return runHold(cmd, h, args[1])
		},
	}
	dataFlag(cmd, &h.Dir)
	cmd.Flags().DurationVar(&h.Length, "for", time.Hour, "end after this long, at most 8h")
	cmd.Flags().StringVar(&window, "window", "", "use the lab's load and faults from the window with this `name` (default: the first)")
	return cmd
}

func switchHold(cmd *cobra.Command, activity *live.Activity, variant string) error {
	if cmd.Flags().Changed("for") || cmd.Flags().Changed("window") {
		return fmt.Errorf("'%s' is already running, so only its variant can change; leave out --for and --window", activity)
	}
	if err := activity.SwitchTo(cmd.Context(), variant); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s is now %s, under the same load.\n", activity.Lab, variant)
	return nil
}

func runHold(cmd *cobra.Command, h *live.Hold, variant string) error {
	out, shown := cmd.OutOrStdout(), ""
	h.Report = func(variant string, elapsed time.Duration, got live.OutcomeCounts) {
		if shown == "" {
			fmt.Fprintf(out, "Holding %s for at most %s. Ctrl-C ends it.\nTo switch, type a variant and press Enter: %s\n\n",
				h.Window.Lab.Name, h.Length, strings.Join(h.Window.Variants(), ", "))
		}
		if elapsed = elapsed.Round(time.Second); variant != shown || elapsed%(5*time.Second) == 0 {
			fmt.Fprintf(out, "%8s  %-14s %5d good %5d shed %5d pending %5d failed in the last second\n",
				elapsed, variant, got[load.Good], got[load.Shed], got[load.Pending], got[load.Failed])
		}
		shown = variant
	}
	if isForeground(os.Stdin) {
		go switchOnInput(cmd, h) // ends with the process: a read of the terminal cannot be cancelled
	}
	if err := h.Run(cmd.Context(), variant); err != nil {
		return err
	}
	fmt.Fprintln(out, "The hold has ended, and the stack has its earlier settings.")
	return nil
}

// isForeground is true for a terminal that is ours to read. 'lab hold &' would be suspended if it tried.
func isForeground(file *os.File) bool {
	foreground, err := unix.IoctlGetInt(int(file.Fd()), unix.TIOCGPGRP)
	return err == nil && foreground == unix.Getpgrp()
}

func switchOnInput(cmd *cobra.Command, h *live.Hold) {
	for lines := bufio.NewScanner(cmd.InOrStdin()); lines.Scan(); {
		if variant := strings.TrimSpace(lines.Text()); variant != "" {
			if err := h.Switch(cmd.Context(), variant); err != nil {
				cmd.PrintErrln("lab:", err)
			}
		}
	}
}
