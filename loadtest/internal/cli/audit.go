package cli

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"headroom/loadtest/internal/audit"
)

func auditCommand() *cobra.Command {
	var dir string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Check that the live stack's orders, charges and stock add up",
		Long: `Compare the live stack's orders with the payment provider's list of charges. This is safe under load.

Every paid order must have exactly one charge, for its total; every charge must have a
paid or pending order; stock must add up; and no order may be pending and more
than a minute overdue. An order that is pending past order.reconcile.key_lifetime
needs review by a person: see "Orders that need review" in docs/architecture.md.

Exits with 0 if all is well, 1 if a rule is broken, and 2 if there is no stack to audit.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := openLive(dir)
			if err != nil {
				return err
			}
			report, err := audit.Run(cmd.Context(), s)
			if err != nil {
				return err
			}
			if asJSON {
				err = json.NewEncoder(cmd.OutOrStdout()).Encode(report)
			} else {
				printAudit(cmd.OutOrStdout(), report)
			}
			if err == nil && report.ViolationCount > 0 {
				return exitError{exitRefuted}
			}
			return err
		},
	}
	dataFlag(cmd, &dir)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as one line of JSON")
	return cmd
}

func printAudit(w io.Writer, report audit.Report) {
	fmt.Fprintf(w, "Paid orders: %d   Pending: %d   Charges: %d\n", report.Paid, report.Pending, report.Charges)
	if report.ViolationCount == 0 {
		fmt.Fprintln(w, "The money and the stock add up.")
		return
	}
	fmt.Fprintf(w, "Violations: %d\n", report.ViolationCount)
	for _, violation := range report.Violations {
		fmt.Fprintln(w, "  "+violation)
	}
	if more := report.ViolationCount - len(report.Violations); more > 0 {
		fmt.Fprintf(w, "  and %d more\n", more)
	}
}
