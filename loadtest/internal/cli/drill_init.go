package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"headroom/loadtest/internal/drill/curl"
	"headroom/loadtest/internal/drill/file"
)

func writeStarterDrill(cmd *cobra.Command, name string) error {
	if err := writeNewDrill(name, file.Starter); err != nil {
		return err
	}
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. Put your service's addresses in it, then run: lab drill %s\n", name, name)
	return err
}

func writeDrillFromCurl(cmd *cobra.Command, name, from string) error {
	source := cmd.InOrStdin()
	if from == "-" {
		from = "stdin"
	} else if opened, err := os.Open(from); err == nil {
		defer opened.Close()
		source = opened
	} else if strings.HasPrefix(from, "curl ") { // not repeated, since it may hold a secret
		return errors.New("--curl takes the name of a file with curl commands in it, or - for stdin")
	} else {
		return err
	}
	draft, err := curl.Convert(from, source, filepath.Dir(name))
	if err != nil {
		return err
	}
	if err := writeNewDrill(name, draft.Text); err != nil {
		return err
	}
	out := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "Wrote %s, with these requests: %s\n", name, strings.Join(draft.Requests, ", "))
	if len(draft.Variables) > 0 {
		fmt.Fprintf(out, "\nSet these variables. The lines are those of %s:\n", from)
	}
	for _, v := range draft.Variables {
		fmt.Fprintf(out, "  %s\t%s\n", v.Name, v.Meaning)
	}
	fmt.Fprintln(out)
	for _, note := range draft.Notes {
		fmt.Fprintln(out, note)
	}
	fmt.Fprintf(out, "Put your service's dependency, health route and database in it, then run: lab drill %s\n", name)
	return out.Flush()
}

func writeNewDrill(name, text string) error {
	out, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists, and is left as it is; give another name after --init", name)
	} else if err != nil {
		return fmt.Errorf("cannot write %s: %w", name, errors.Unwrap(err))
	}
	_, err = out.WriteString(text)
	return errors.Join(err, out.Close())
}
