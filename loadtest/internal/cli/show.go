package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"headroom/loadtest/internal/archive"
	"headroom/loadtest/internal/diagnose"
	"headroom/loadtest/internal/stack"
)

func showCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "show NAME... | --all",
		Short: "Show a lab's recorded result, without running it",
		Long: `Print the result that is recorded with a lab, and write its report. Nothing is started, so this
also works on a machine that cannot run the lab.`,
		Example:           "  lab show tx-scope",
		ValidArgsFunction: completeLabs,
	}
	all := cmd.Flags().Bool("all", false, "show every built-in lab")
	cmd.Flags().StringVar(&out, "out", defaultResults, "write reports in this `folder`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		labs, err := runFlags{all: *all}.labs(args)
		if err != nil {
			return err
		}
		results, err := archive.Open(out)
		if err != nil {
			return err
		}
		for _, lab := range labs {
			res, err := diagnose.Recorded(lab)
			if err != nil {
				return err
			}
			if err := results.Save(res, lab); err != nil {
				return err
			}
			if live, err := stack.Open(stack.DefaultFolder); err == nil && live.Attached && out == defaultResults {
				res.ReportURL = live.Lab + "/reports/" + filepath.Base(res.Report)
			}
			if err := printResult(cmd.OutOrStdout(), res, false); err != nil {
				return err
			}
		}
		return nil
	}
	return cmd
}
