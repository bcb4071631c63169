package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spring/experiment"
)

func springCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "spring",
		Short: "Run an experiment on the Spring Boot shop: virtual-threads or pinning",
		Long: `Build the Spring Boot shop, and run one of the experiments that Go can only imitate. They need a JDK,
Maven and PostgreSQL. The first build downloads the shop's libraries.

Exits with 0 if the experiment is confirmed, 1 if it is refuted, 2 if it could not run, and 3 if it is inconclusive.`,
		Example: `  lab spring virtual-threads
  lab spring pinning --json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("name an experiment: 'lab spring virtual-threads' or 'lab spring pinning'")
		},
	}
	cmd.AddCommand(virtualThreadsCommand(), pinningCommand(), findJDKCommand())
	return cmd
}

func virtualThreadsCommand() *cobra.Command {
	var asJSON bool
	var records string
	cmd := &cobra.Command{
		Use:     "virtual-threads",
		Short:   "Drill the shop with virtual threads off, on, and on with a bulkhead",
		Example: "  lab spring virtual-threads",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			res, err := experiment.VirtualThreads(cmd.Context(), func(line string) { cmd.PrintErrln(line) })
			if err != nil {
				return err
			}
			caption := fmt.Sprintf("While payment hung, at %d checkouts a second:", experiment.CheckoutRate)
			table := []string{"Variant\tJDK\tCalls at once\tp95 of /livez\tShed\tThe drill found"}
			for _, v := range res.Variants {
				table = append(table, fmt.Sprintf("%s\t%d\t%d\t%s\t%.0f%%\t%s",
					v.Name, v.JDK, v.CallsAtOnce, inMilliseconds(v.HealthP95), 100*v.Shed, cmp.Or(strings.Join(v.Findings, ", "), "nothing")))
				if records != "" {
					err = errors.Join(err, writePrivate(filepath.Join(records, v.Name+".record"), v.Record.Write))
				}
			}
			return cmp.Or(err, reportExperiment(cmd, res, asJSON, caption, table))
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as one line of JSON")
	cmd.Flags().StringVar(&records, "records", "", "save all that each drill saw in this `folder`, for a bug report")
	return cmd
}

func pinningCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "pinning",
		Short:   "Make a remote call inside synchronized on JDK 21 and 25, and count the pins",
		Example: "  lab spring pinning",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			res, err := experiment.Pinning(cmd.Context(), func(line string) { cmd.PrintErrln(line) })
			if err != nil {
				return err
			}
			caption := fmt.Sprintf("For %s, at %d requests a second, with calls of %s and %d carrier threads:",
				experiment.QuoteWindow, experiment.QuoteRate, experiment.QuoteLatency, experiment.Carriers)
			table := []string{"Variant\tJDK\tGoodput /s\tCalls at once\tp95 of /livez\tPins of 10 ms"}
			for _, v := range res.Variants {
				table = append(table, fmt.Sprintf("%s\t%d\t%.1f\t%d\t%s\t%d", v.Name, v.JDK, v.Goodput, v.CallsAtOnce, inMilliseconds(v.HealthP95), v.Pins))
			}
			return reportExperiment(cmd, res, asJSON, caption, table)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as one line of JSON")
	return cmd
}

// findJDKCommand lets install-tools.sh leave out a JDK that is there already.
func findJDKCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "find-jdk RELEASE",
		Short:  "Print the folder of the JDK 21 or 25 that pinning would use",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			release, err := strconv.Atoi(args[0])
			if err != nil {
				return errors.New("the release must be 21 or 25")
			}
			java, err := experiment.FindJDK(release)
			if err == nil {
				fmt.Fprintln(cmd.OutOrStdout(), java.Home)
			}
			return err
		},
	}
}

// reportExperiment takes a table as lines with tabs between their cells, and returns the verdict's exit.
func reportExperiment[V any](cmd *cobra.Command, res *experiment.Result[V], asJSON bool, caption string, table []string) error {
	exit := map[result.Verdict]error{result.Refuted: exitError{exitRefuted}, result.Inconclusive: exitError{exitInconclusive}}[res.Verdict]
	if asJSON {
		return cmp.Or(printJSON(cmd, res), exit)
	}
	out := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 3, ' ', 0)
	fmt.Fprintf(out, "\n%s\n\n%s\n\n", caption, strings.Join(table, "\n"))
	for _, claim := range res.Claims {
		fmt.Fprintf(out, "%s\t%s.\n", claim.Verdict, claim.Text)
		if claim.Reason != "" {
			fmt.Fprintf(out, "\t%s\n", claim.Reason)
		}
	}
	fmt.Fprintf(out, "\nThe experiment is %s.\n", res.Verdict)
	return cmp.Or(out.Flush(), exit)
}

func inMilliseconds(ms *float64) string {
	if ms == nil {
		return "not measured"
	}
	return fmt.Sprintf("%.0f ms", *ms)
}
