package cli

import (
	"encoding/json"
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"headroom/loadtest/internal/labfile"
)

// listing is one lab in the JSON of lab list.
type listing struct {
	Name     string   `json:"name"`
	Title    string   `json:"title"`
	Question string   `json:"question"`
	Variants []string `json:"variants"`
	// Seconds is the load of all variants together, in the short profile.
	Seconds float64 `json:"load_s"`
	Full    bool    `json:"full"`
}

func listCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:               "list",
		Short:             "List the built-in labs",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			labs, err := labfile.BuiltIn()
			if err != nil {
				return err
			}
			listings := []listing{}
			for _, lab := range labs {
				l := listing{Name: lab.Name, Title: lab.Title, Question: lab.Question, Full: lab.Full != nil}
				for _, v := range lab.Variants {
					l.Variants = append(l.Variants, v.Name)
					l.Seconds += lab.Short.Plan.Duration.Seconds()
				}
				listings = append(listings, l)
			}
			if asJSON {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(listings)
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 3, ' ', 0)
			fmt.Fprintln(table, "NAME\tLOAD\tTITLE")
			for _, l := range listings {
				fmt.Fprintf(table, "%s\t%.0f s\t%s\n", l.Name, l.Seconds, l.Title)
			}
			return table.Flush()
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	return cmd
}
