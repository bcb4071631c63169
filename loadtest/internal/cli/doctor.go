package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"headroom/loadtest/internal/doctor"
)

func doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor [check...]",
		Short: "Check that this machine can run the labs",
		Long: `Check that this machine can run the labs, and say what to do about each finding.

The checks are ` + strings.Join(doctor.Names(), ", ") + `.
The last two are for the Spring exercises, and are made only if you name them.
Exits with 2 if a problem would stop the labs. Warnings leave the exit code at 0.`,
		ValidArgs: doctor.Names(),
		RunE: func(cmd *cobra.Command, names []string) error {
			findings, err := doctor.Run(names...)
			if err != nil {
				return err
			}
			if asJSON {
				encoder := json.NewEncoder(cmd.OutOrStdout())
				encoder.SetEscapeHTML(false)
				err = encoder.Encode(findings)
			} else {
				printFindings(cmd.OutOrStdout(), findings)
			}
			if err == nil && slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Status == doctor.Problem }) {
				return exitError{exitUsage}
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the findings as one line of JSON")
	return cmd
}

func printFindings(w io.Writer, findings []doctor.Finding) {
	for _, finding := range findings {
		fmt.Fprintf(w, "%-8s %-12s %s\n", finding.Status, finding.Name, finding.Detail)
		for line := range strings.Lines(finding.Advice) {
			fmt.Fprintf(w, "%9s%s\n", "", strings.TrimSuffix(line, "\n"))
		}
	}
}
