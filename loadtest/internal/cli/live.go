package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"headroom/loadtest/internal/console"
	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/stack"
)

const defaultResults = ".headroom/results"

func dataFlag(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "data", stack.DefaultFolder, "the live stack's data `folder`")
	cobra.CheckErr(cmd.MarkFlagDirname("data"))
}

// dataArgument returns what to add to a command line so that it uses dir.
func dataArgument(dir string) string {
	if dir == stack.DefaultFolder {
		return ""
	}
	if !regexp.MustCompile(`^[\w./-]+$`).MatchString(dir) {
		dir = "'" + strings.ReplaceAll(dir, "'", `'\''`) + "'"
	}
	return " --data " + dir
}

func openLive(dir string) (*stack.Stack, error) {
	s, err := stack.Open(dir)
	if errors.Is(err, stack.ErrNotRunning) {
		return nil, fmt.Errorf("%w; start one with: lab up%s\nUnder compose, put 'docker compose exec lab' before this command", err, dataArgument(dir))
	}
	return s, err
}

// consoleFlags are those of the commands that keep a live stack, and serve its console.
type consoleFlags struct {
	console.Options
	traffic bool
}

func (f *consoleFlags) declare(cmd *cobra.Command) {
	dataFlag(cmd, &f.Dir)
	cmd.Flags().BoolVar(&f.traffic, "traffic", false, "send ten requests a second while no lab run or hold is in progress")
}

// complete checks the flags before any service starts, and fills in the rest of the options.
func (f *consoleFlags) complete(cmd *cobra.Command) (err error) {
	if f.Dir == "" {
		return errors.New("--data needs a folder")
	}
	f.Reports, f.Notify = defaultResults, func(message string) { cmd.PrintErrln("lab:", message) }
	if f.traffic {
		f.BackgroundK6, _, err = load.FindK6()
	}
	return err
}

func (f *consoleFlags) serve(ctx context.Context, s *stack.Stack, listener net.Listener) error {
	return console.Serve(ctx, s, listener, f.Options)
}
