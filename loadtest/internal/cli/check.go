package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"headroom/loadtest/internal/stack"
	"headroom/loadtest/internal/workshop"
)

var stageHeadings = map[string]string{
	workshop.Compile:   "Building order with your code",
	workshop.Behaviour: "Testing its behaviour, one rule at a time",
	workshop.Load:      "Testing it under load",
}

var springStageHeadings = map[string]string{
	workshop.Compile:   "Building your project with Maven",
	workshop.Behaviour: "Starting it, and testing that it still sells",
	workshop.Load:      "Drilling it: payment becomes slow, and then hangs",
}

func checkCommand() *cobra.Command {
	var place exercisePlace
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "check NAME",
		Short: "Grade your fix of an exercise",
		Long: `Build the order service with your code and test that it still works correctly. Then run a short load
with fixed settings, and check that the orders, the charges and the stock agree. Any fix that behaves
correctly passes. A failure shows the error and a hint. A pass shows the reference solution.

It starts a private PostgreSQL, unless HEADROOM_CHECK_DATABASE_URL names a server on which it may
make and drop the database headroom_check.

With --spring, build your Maven project, test that it still sells, and grade it with the drill. That needs
a JDK of 21 or newer and Maven, and always starts a private PostgreSQL.

Exit codes: 0 pass, 1 fail (a compile error too), 2 usage or set-up, 3 the machine paused or was too busy
to give a verdict.`,
		Example:           "  lab check tx-scope\n  lab check tx-scope --spring",
		Args:              oneExercise,
		ValidArgsFunction: completeExercises,
		RunE: func(cmd *cobra.Command, args []string) error {
			workspace, err := openStartedWorkspace(args[0], place)
			if err != nil {
				return explainPermission(err)
			}
			out := cmd.OutOrStdout()
			if asJSON {
				out = cmd.ErrOrStderr()
			}
			headings := stageHeadings
			if place.spring {
				headings = springStageHeadings
			}
			grade, err := workspace.Check(cmd.Context(), workshop.CheckOptions{
				ScratchOptions: stack.ScratchOptions{Server: os.Getenv("HEADROOM_CHECK_DATABASE_URL"), Database: "headroom_check"},
				Begin:          func(stage string) { fmt.Fprintln(out, headings[stage]) },
				Found:          func(f workshop.Finding) { printFinding(out, f) },
				Again:          func(reason string) { fmt.Fprintf(out, "  That was disturbed, so it runs once more: %s\n", reason) },
			})
			if err != nil {
				return explainPermission(err)
			}
			printGrade(out, workspace, grade)
			if asJSON {
				if err := json.NewEncoder(cmd.OutOrStdout()).Encode(grade); err != nil {
					return err
				}
			}
			return map[string]error{workshop.Fail: exitError{exitRefuted}, workshop.Inconclusive: exitError{exitInconclusive}}[grade.Verdict]
		},
	}
	place.addFlags(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the grade as one line of JSON")
	return cmd
}

func printFinding(w io.Writer, f workshop.Finding) {
	if f.Holds {
		fmt.Fprintf(w, "  ✓ %s\n", f.Text)
	} else {
		fmt.Fprintf(w, "  ✗ %s\n%s", f.Text, indent(indent(f.Seen)))
	}
}

func printGrade(w io.Writer, workspace *workshop.Workspace, grade workshop.Grade) {
	for _, e := range grade.Evidence {
		fmt.Fprintf(w, "\n%s\n%s", e.Title, indent(e.Text))
	}
	if grade.Verdict == workshop.Pass {
		fmt.Fprintf(w, "\nThe reference solution, to compare with yours:\n\n%s", workspace.Reference)
	}
	if grade.Report != "" {
		fmt.Fprintf(w, "\nCharts: %s\n", nearby(grade.Report))
	}
	switch grade.Verdict {
	case workshop.Pass:
		fmt.Fprintf(w, "\nPASS. The reference solution is above. To see it again: lab exercise %s --reference\n", workspace.Arguments())
	case workshop.Inconclusive:
		fmt.Fprintf(w, "\nINCONCLUSIVE: %s.\nThe machine, and not your code, may be the cause of a ✗. Close other programs and check again.\n", strings.Join(grade.Disturbances, "; "))
	default:
		fmt.Fprintf(w, "\nFAIL. Edit %s and check again. For a hint: lab hint %s\n", nearby(workspace.File()), workspace.Arguments())
	}
}

// indent moves each line right, and ends the last.
func indent(text string) string {
	return "  " + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n  ") + "\n"
}
