package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
)

func hintCommand() *cobra.Command {
	var place exercisePlace
	cmd := &cobra.Command{
		Use:               "hint NAME",
		Short:             "Show the next of an exercise's three hints",
		Example:           "  lab hint tx-scope",
		Args:              oneExercise,
		ValidArgsFunction: completeExercises,
		RunE: func(cmd *cobra.Command, args []string) error {
			workspace, err := openStartedWorkspace(args[0], place)
			if err != nil {
				return explainPermission(err)
			}
			hints, err := workspace.NextHint()
			for i, hint := range hints {
				fmt.Fprintf(cmd.OutOrStdout(), "Hint %d of %d\n%s\n", i+1, len(workspace.Hints), indent(hint))
			}
			return explainPermission(err)
		},
	}
	place.addFlags(cmd)
	return cmd
}

func oneExercise(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return errors.New("name one exercise; 'lab exercise' lists them")
	}
	return nil
}
