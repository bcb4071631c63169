package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/spec"
	"headroom/loadtest/internal/stack"
	"headroom/services/labkit/harness/localpg"
)

func upCommand() *cobra.Command {
	var opts stack.LiveOptions
	var flags consoleFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Run the live stack until Ctrl-C, keeping its data",
		Long: `Run PostgreSQL and every service on loopback until Ctrl-C, and restart any that stops.

Orders, the ledger and the logs stay in the data folder. Settings in the environment,
such as ORDER_POOL_SIZE, and OTEL_* variables are passed on to the services. A service
that restarts has those settings again, and loses any that were changed while it ran.`,
		Example: `  lab up
  ORDER_POOL_SIZE=10 lab up --data /tmp/shop --free-ports`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if opts.Replicas < 1 || opts.Replicas > spec.MaxReplicas {
				return fmt.Errorf("--replicas must be from 1 to %d", spec.MaxReplicas)
			}
			if err := flags.complete(cmd); err != nil {
				return err
			}
			opts.Dir, opts.Notify, opts.Monitor = flags.Dir, flags.Notify, flags.serve
			opts.Ready = func(s *stack.Stack, logDir string) error {
				if asJSON {
					return printJSON(cmd, s)
				}
				return welcome(cmd.OutOrStdout(), s, opts.Dir, logDir)
			}
			err := stack.RunLive(cmd.Context(), opts)
			if errors.Is(err, localpg.ErrNotInstalled) {
				return fmt.Errorf("%w\n`lab doctor` says how to install one", err)
			}
			return err
		},
	}
	flags.declare(cmd)
	cmd.Flags().BoolVar(&opts.FreePorts, "free-ports", false, "pick unused ports instead of the default ones")
	cmd.Flags().IntVar(&opts.Replicas, "replicas", 1, "the number of order processes")
	cmd.Flags().BoolVar(&asJSON, "json", false, "when ready, print the addresses as one line of JSON")
	return cmd
}

func welcome(w io.Writer, s *stack.Stack, dir, logDir string) error {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	fmt.Fprint(table, "Headroom is up. Ctrl-C stops it and keeps the data.\n\n  SERVICE\tURL\tADMIN\n")
	for _, service := range slices.Backward(catalog.Services) {
		for i, endpoint := range s.Each(service.Name) {
			fmt.Fprintf(table, "  %s\t%s\t%s\n", stack.ReplicaName(service.Name, i), endpoint.URL, endpoint.Admin)
		}
	}
	fmt.Fprintf(table, `
Console:  %[6]s
Database: %[1]s
Logs:     %[2]s

Read a sample order:
  curl %[3]s/api/orders/1/summary

Log in and buy something:
  TOKEN=$(curl -s %[4]s/api/sessions -H 'Content-Type: application/json' \
    -d '{"user":"demo1","password":"demo"}' | sed 's/.*"token":"\([^"]*\)".*/\1/')
  curl %[3]s/api/orders -H "Authorization: Bearer $TOKEN" -H 'Content-Type: application/json' \
    -H 'Idempotency-Key: first' -d '{"items":[{"sku":"SKU-1","quantity":1}]}'

Check that the money adds up:
  bin/lab audit%[5]s
`, s.Database, logDir, s.Services["order"].URL, s.Services["auth"].URL, dataArgument(dir), s.Lab)
	return table.Flush()
}
