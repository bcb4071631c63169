package cli

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"headroom/loadtest/internal/course"
)

func siteCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "site DIR",
		Short: "Write the whole course as web pages that need no install",
		Long: `Write every lab's lesson, charts and code as static HTML, with the figures of its recorded run.
Nothing is started. DIR must be new, empty, or hold only a site that this command wrote.`,
		Example: "  lab site course",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return errors.New("name one new or empty folder, as in 'lab site course'")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := course.Write(args[0]); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Wrote the course. Open %s in a browser.\n", filepath.Join(args[0], "index.html"))
			return nil
		},
	}
}
