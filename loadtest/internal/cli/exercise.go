package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"headroom/loadtest/internal/workshop"
)

func exerciseCommand() *cobra.Command {
	var place exercisePlace
	var restart, reference, asJSON bool
	cmd := &cobra.Command{
		Use:   "exercise [NAME]",
		Short: "Start an exercise, or list them with your progress",
		Long: `Put a copy of an exercise's broken code in workshop/NAME, for you to fix. Nothing that is there
already is overwritten. With no name, list the exercises and your progress.

With --spring, the code is a Maven project with Spring Boot, in workshop/NAME-spring.`,
		Example: `  lab exercise
  lab exercise tx-scope
  lab exercise tx-scope --spring
  lab exercise tx-scope --restart
  lab exercise tx-scope --reference`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeExercises,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) == 0 && restart:
				return errors.New("name the exercise to restart")
			case len(args) == 0 && reference:
				return errors.New("name the exercise whose reference solution you want")
			case len(args) == 0:
				return listExercises(cmd, place, asJSON)
			case asJSON:
				return errors.New("--json is for the list, so give it no name")
			case reference:
				return printReference(cmd, args[0], place)
			}
			return explainPermission(startExercise(cmd, args[0], place, restart))
		},
	}
	place.addFlags(cmd)
	cmd.Flags().BoolVar(&restart, "restart", false, "start again, keeping your attempt in _attempts/")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the list as a JSON array")
	cmd.Flags().BoolVar(&reference, "reference", false, "print the reference solution, and change nothing")
	cmd.MarkFlagsMutuallyExclusive("restart", "reference")
	return cmd
}

// printReference needs no checkout, because the solutions are inside this program.
func printReference(cmd *cobra.Command, name string, place exercisePlace) error {
	exercise, err := workshop.Choose(name, place.spring)
	if err != nil {
		return err
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), exercise.Reference)
	return err
}

func startExercise(cmd *cobra.Command, name string, place exercisePlace, restart bool) error {
	workspace, err := workshop.Open(name, place.dir, place.spring)
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	switch {
	case workspace.Started() && restart:
		kept, err := workspace.Restart()
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "Your attempt is kept in %s\n\n", nearby(kept))
	case workspace.Started():
		fmt.Fprint(out, "You have already started this exercise, and your files are unchanged. Use --restart to start again.\n\n")
	}
	if err := workspace.Prepare(); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "%s\nEdit:   %s\nCheck:  lab check %s\nHint:   lab hint %[3]s\n", workspace.Lesson, nearby(workspace.File()), workspace.Arguments())
	return err
}

func listExercises(cmd *cobra.Command, place exercisePlace, asJSON bool) error {
	listings, err := workshop.List(place.dir, place.spring)
	if err != nil {
		return err
	}
	if asJSON {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(listings)
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 3, ' ', 0)
	// In the list of all, one more column has the state in Spring.
	springColumn := func(text string) string {
		if place.spring {
			return ""
		}
		return text + "\t"
	}
	fmt.Fprintf(table, "NAME\tTIME\tSTATE\tCHECKS\tHINTS\t%sTITLE\n", springColumn("WITH --spring"))
	for _, l := range listings {
		fmt.Fprintf(table, "%s\t%d min\t%s\t%d\t%d\t%s%s\n", l.Name, l.Minutes, stateOf(l), l.Checks, l.Hints, springColumn(stateOf(l.Spring)), l.Title)
	}
	return table.Flush()
}

func stateOf(l *workshop.Listing) string {
	switch {
	case l == nil:
		return "only in Go"
	case l.Passed:
		return "passed"
	case l.Started:
		return "started"
	}
	return "-"
}

// An exercisePlace has the flags that choose an exercise's folder.
type exercisePlace struct {
	dir    string
	spring bool
}

func (p *exercisePlace) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&p.spring, "spring", false, "the exercise in Spring Boot, and not the one in Go")
	cmd.Flags().StringVar(&p.dir, "workshop", "", "keep exercises in this `folder` (default: workshop, in the checkout)")
	_ = cmd.MarkFlagDirname("workshop") // fails only for a flag that does not exist
}

func openStartedWorkspace(name string, place exercisePlace) (*workshop.Workspace, error) {
	workspace, err := workshop.Open(name, place.dir, place.spring)
	if err != nil {
		return nil, err
	}
	if !workspace.Started() {
		if workspace.Spring != nil {
			if other, err := workshop.Open(name, place.dir, true); err == nil && other.Started() {
				return nil, fmt.Errorf("you have started %s only in Spring; add --spring", name)
			}
		}
		return nil, fmt.Errorf("there is no %s yet; start with: lab exercise %s", nearby(workspace.File()), workspace.Arguments())
	}
	return workspace, workspace.Prepare()
}

func explainPermission(err error) error {
	if errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%w\nUnder Docker, run as the checkout's owner:\n  docker compose run --rm --user \"$(id -u):$(id -g)\" workshop", err)
	}
	return err
}

// nearby shortens a path under the working directory, which also makes it true outside a container.
func nearby(path string) string {
	here, _ := os.Getwd()
	if short, err := filepath.Rel(here, path); err == nil && !strings.HasPrefix(short, "..") {
		return short
	}
	return path
}

func completeExercises(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	all, _ := workshop.All()
	var names []cobra.Completion
	for _, e := range all {
		if len(args) == 0 {
			names = append(names, cobra.CompletionWithDesc(e.Name, e.Title))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
