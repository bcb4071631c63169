package cli

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"headroom/loadtest/internal/starter"
)

func copyCommand() *cobra.Command {
	var o starter.Options
	cmd := &cobra.Command{
		Use:     "copy DIR --module PATH",
		Short:   "Copy the order service, with its fixes, as the start of your own service",
		Example: "  lab copy ../shop --module example.com/shop\n  lab copy ../chat --module example.com/chat --name chat-api",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return errors.New("name one new or empty folder, as in 'lab copy ../shop --module example.com/shop'")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.Module == "" {
				return errors.New("give the new module's path, as in '--module example.com/shop'")
			}
			if err := starter.Write(args[0], o); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Wrote the module %s. %s says how to run it and what to replace.\n", o.Module, filepath.Join(args[0], "README.md"))
			return nil
		},
	}
	cmd.Flags().StringVar(&o.Module, "module", "", "the new module's `PATH`, such as example.com/shop")
	cmd.Flags().StringVar(&o.Name, "name", starter.DefaultName, "the program's `NAME`; chat-api reads the variables CHAT_API_*")
	return cmd
}
