package cli

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"headroom/loadtest/internal/console"
	"headroom/loadtest/internal/stack"
)

func attachCommand() *cobra.Command {
	var flags consoleFlags
	var listen string
	cmd := &cobra.Command{
		Use:   "attach",
		Short: "Use services that are already running as the live stack",
		Long: `Use services that another tool runs, such as Docker Compose, as the live stack until Ctrl-C.
This is what the lab container runs. HEADROOM_STACK gives their addresses, as the JSON that
'lab up --json' prints. ORDER_ADMIN_TOKEN, AUTH_ADMIN_TOKEN and so on give their admin tokens.

'lab run' then keeps its temporary data on the same PostgreSQL server, in the database headroom_lab,
which it drops before and after each variant.

If the console listens on more than loopback, its controls need a token. That is HEADROOM_CONSOLE_TOKEN,
or else a random token that is kept in the data folder. The printed link includes it.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := stack.Parse(os.Getenv("HEADROOM_STACK"))
			if err != nil {
				return fmt.Errorf("HEADROOM_STACK: %w", err)
			}
			if err := flags.complete(cmd); err != nil {
				return err
			}
			listener, err := new(net.ListenConfig).Listen(cmd.Context(), "tcp", listen)
			if err != nil {
				return err
			}
			defer listener.Close()
			if flags.Token, err = console.Token(flags.Dir, listener.Addr()); err != nil {
				return err
			}
			return stack.Attach(cmd.Context(), flags.Dir, s, func(ctx context.Context) error {
				if err := printLinks(cmd.OutOrStdout(), s, flags.Token); err != nil {
					return err
				}
				return flags.serve(ctx, s, listener)
			})
		},
	}
	flags.declare(cmd)
	cmd.Flags().StringVar(&listen, "listen", fmt.Sprintf("127.0.0.1:%d", stack.LabPort), "serve the console, reports and scrape targets at this `address`")
	return cmd
}

func printLinks(w io.Writer, s *stack.Stack, token string) error {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	fmt.Fprint(table, "\nHeadroom is up.\n\n")
	if token != "" {
		token = "/#token=" + url.QueryEscape(token)
	}
	fmt.Fprintf(table, "  Console\t%s%s\n", s.Lab, token)
	for _, link := range s.Links {
		fmt.Fprintf(table, "  %s\t%s\n", link.Name, link.URL)
	}
	fmt.Fprintf(table, "  Lab reports\t%s/reports/\n\n", s.Lab)
	if len(s.Links) > 0 {
		fmt.Fprint(table, "The console is ready. The other links can take a minute, and labs run without them.\n")
	}
	fmt.Fprint(table, "Run the first lab:\n  docker compose exec lab lab run tx-scope\n\n")
	return table.Flush()
}
