package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"headroom/loadtest/internal/archive"
	"headroom/loadtest/internal/drill"
	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/drill/page"
	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/result"
	"headroom/services/labkit/harness/procgroup"
)

type drillFlags struct {
	init, json   bool
	out          string
	allowedHosts []string
}

func drillCommand() *cobra.Command {
	var flags drillFlags
	cmd := &cobra.Command{
		Use:   "drill FILE | --init [FILE]",
		Short: "Find the labs' faults in your own service, in any language",
		Long: `Find the labs' faults in your own service, with no change to its code.

Point the service's URL for a dependency at the port that the drill file names. The drill sends the
file's requests, makes that dependency slow, hung and failing in turn, and names the faults that it
sees. It needs k6, and nothing else.

Every request in the file is really sent, a POST too, so use a test environment.

Exit codes: 0 no finding, 1 findings, 2 usage or set-up, 3 inconclusive.`,
		Example: `  lab drill --init
  lab drill drill.yaml
  lab drill drill.yaml --json --allow-host shop.test`,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) > 1:
				return fmt.Errorf("give one drill file, not %d", len(args))
			case flags.init:
				return writeStarterDrill(cmd, append(args, "drill.yaml")[0])
			case len(args) == 0:
				return errors.New("give a drill file; 'lab drill --init' writes one to start from")
			}
			return drillService(cmd, args[0], flags)
		},
	}
	f := cmd.Flags()
	f.BoolVar(&flags.init, "init", false, "write a commented file to start from (default drill.yaml)")
	f.BoolVar(&flags.json, "json", false, "print the result as one line of JSON")
	f.StringVar(&flags.out, "out", defaultResults, "save the result and the report in this `folder`")
	f.StringSliceVar(&flags.allowedHosts, "allow-host", nil, "let the file name this `host`, beside loopback (repeatable)")
	cmd.MarkFlagsMutuallyExclusive("init", "json")
	cmd.MarkFlagsMutuallyExclusive("init", "out")
	_ = cmd.MarkFlagDirname("out") // fails only for a flag that does not exist
	return cmd
}

func writeStarterDrill(cmd *cobra.Command, name string) error {
	out, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists, and is left as it is; give another name after --init", name)
	} else if err != nil {
		return fmt.Errorf("cannot write %s: %w", name, errors.Unwrap(err))
	}
	_, err = out.WriteString(file.Starter)
	if err := errors.Join(err, out.Close()); err != nil {
		return err
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. Put your service's addresses in it, then run: lab drill %s\n", name, name)
	return err
}

func drillService(cmd *cobra.Command, path string, flags drillFlags) error {
	d, err := file.Open(path, flags.allowedHosts)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; 'lab drill --init' writes a file to start from", err)
	} else if err != nil {
		return err
	}
	results, err := archive.Open(flags.out)
	if err != nil {
		return err
	}
	res, err := runDrill(cmd, d)
	if err != nil {
		return errors.New(d.Redact(err.Error()))
	}

	// The findings are printed even if they could not be saved.
	saveErr := results.SaveDrill(res)
	if saveErr != nil {
		res.Report = ""
	}
	if flags.json {
		err = printJSON(cmd, res)
	} else {
		width, color := terminalStyle(cmd.OutOrStdout())
		cmd.PrintErrln()
		err = page.Terminal(cmd.OutOrStdout(), res, width, color)
	}
	switch {
	case err != nil || saveErr != nil:
		return errors.Join(err, saveErr)
	case len(res.Findings) > 0:
		return exitError{exitRefuted}
	case res.Verdict != "no_finding":
		return exitError{exitInconclusive}
	}
	return nil
}

func runDrill(cmd *cobra.Command, d *file.Drill) (*result.Drill, error) {
	program, _, err := load.FindK6()
	if err != nil {
		return nil, err
	}
	group, err := procgroup.New()
	if err != nil {
		return nil, err
	}
	defer func() {
		if err := group.Close(); err != nil {
			cmd.PrintErrln("lab: cleaning up:", err)
		}
	}()
	ctx, cancel := context.WithTimeout(cmd.Context(), file.MaxDuration)
	defer cancel()
	res, err := drill.Run(ctx, d, drill.Options{
		K6:       load.Driver{Program: program, Group: group},
		Progress: func(line string) { cmd.PrintErrln(d.Redact(line)) },
	})
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return nil, fmt.Errorf("the drill reached its limit of %g minutes; put fewer dependencies in one file", file.MaxDuration.Minutes())
	}
	return res, err
}
