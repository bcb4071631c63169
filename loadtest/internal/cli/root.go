// Package cli is the command line of lab. Each command has a file, which parses its flags, calls the
// package that does the work, and prints. Command lists them all.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"headroom/loadtest/internal/version"
)

// The exit codes are a public contract. Success, and a confirmed lab, is 0.
const (
	exitRefuted      = 1
	exitUsage        = 2
	exitInconclusive = 3
	exitInterrupted  = 130
)

// exitError ends the program with a code and no message: the command has already said why.
type exitError struct{ code int }

func (e exitError) Error() string { return fmt.Sprintf("exit code %d", e.code) }

// Main runs one command line and returns its exit code.
func Main(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := Command()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	err := root.ExecuteContext(ctx)
	var exit exitError
	switch {
	case err == nil:
		return 0
	case errors.As(err, &exit):
		return exit.code
	case ctx.Err() != nil:
		fmt.Fprintln(stderr, "lab: interrupted")
		return exitInterrupted
	default:
		fmt.Fprintln(stderr, "lab:", err)
		return exitUsage
	}
}

// Command returns lab with all its commands. Each group has them in the order in which people first need them.
func Command() *cobra.Command {
	root := &cobra.Command{
		Use:   "lab",
		Short: "Break a small shop backend on purpose, and test the fix under the same load",
		Long: `Break a small shop backend on purpose, and test the fix under the same load.

Words that these commands use:
  variant     one version of the service in a lab, such as the broken one or the fixed one
  goodput     the requests a second that succeed while their client is still waiting
  gate        anything that only a limited number of requests can use at once, such as a pool
  shed        refused quickly with a 503, because a gate was full
  live stack  the services that 'lab up' or Docker Compose keeps running

The glossary in the course site ('lab site') has the others.`,
		Example: `  lab list
  lab run tx-scope`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nSee '%s --help'", err, cmd.CommandPath())
	})
	addGroup(root, "Learn", doctorCommand(), listCommand(), runCommand(), exerciseCommand(), checkCommand(), hintCommand(),
		upCommand(), diagnoseCommand(), mysteryCommand(), springCommand())
	addGroup(root, "Teach", siteCommand(), holdCommand(), setCommand(), resetCommand(), auditCommand(), attachCommand())
	addGroup(root, "Use at work", drillCommand(), planCommand(), blockedCommand(), copyCommand())
	addGroup(root, "Look up", showCommand(), tableCommand())
	addGroup(root, "Change Headroom", benchCommand(), baselineCommand(), chaosCommand())
	root.SetHelpCommandGroupID("Look up")
	root.SetCompletionCommandGroupID("Look up")
	return root
}

// The help lists commands in the order in which they were added. cobra has only a global switch for that.
func init() { cobra.EnableCommandSorting = false }

// addGroup adds commands under one heading of the help. The README orders its pages by the same headings.
func addGroup(root *cobra.Command, name string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: name, Title: name + ":"})
	for _, command := range commands {
		command.GroupID = name
	}
	root.AddCommand(commands...)
}

// printJSON is what --json prints: one line.
func printJSON(cmd *cobra.Command, value any) error {
	return json.NewEncoder(cmd.OutOrStdout()).Encode(value)
}
