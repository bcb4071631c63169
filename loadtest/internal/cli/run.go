package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"headroom/loadtest/internal/archive"
	"headroom/loadtest/internal/report"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/run"
)

func runCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run NAME|PATH... | --all",
		Short: "Run labs and check their claims",
		Long: `Run each variant of a lab on a fresh, private stack under the same load, and check the lab's
claims. A lab is a name from 'lab list', a lab file, or a folder with a lab.yaml.

If a live stack is running, its dashboards follow the run and its background traffic pauses.
Its data and settings do not change.

Exit codes: 0 confirmed, 1 refuted, 2 usage or set-up, 3 inconclusive. With several labs or
repeats, the code is 1 if any run is refuted.`,
		Example: `  lab run tx-scope
  lab run tx-scope --set order.pool.size=20
  lab run --all --repeat 3 --json
  lab run ./my-lab.yaml`,
		ValidArgsFunction: completeLabs,
		RunE:              func(cmd *cobra.Command, args []string) error { return runLabs(cmd, args, flags) },
	}
	f := cmd.Flags()
	f.BoolVar(&flags.all, "all", false, "run every built-in lab")
	f.BoolVar(&flags.json, "json", false, "print one line of JSON for each lab")
	f.BoolVar(&flags.full, "full", false, "run the long version of each lab")
	f.BoolVar(&flags.diagnose, "diagnose", false, "also print each variant's diagnosis, which is always in the report")
	f.StringArrayVar(&flags.set, "set", nil, "give every variant a setting, as `name=value` (repeatable)")
	f.StringSliceVar(&flags.variants, "variant", nil, "run only the variant with this `name` (repeatable); such a run cannot be confirmed")
	f.IntVar(&flags.repeat, "repeat", 1, "run `N` times; the worst verdict counts")
	f.StringVar(&flags.out, "out", defaultResults, "save results and reports in this `folder`")
	dataFlag(cmd, &flags.data)
	// These fail only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("set", completeSettings)
	_ = cmd.RegisterFlagCompletionFunc("variant", completeVariants)
	_ = cmd.MarkFlagDirname("out")
	return cmd
}

func runLabs(cmd *cobra.Command, args []string, flags runFlags) error {
	jobs, err := flags.jobs(args)
	if err != nil {
		return err
	}
	results, err := archive.Open(flags.out)
	if err != nil {
		return err
	}
	progress := run.NewProgress(cmd.ErrOrStderr(), terminalColumns(cmd.ErrOrStderr()))
	defer progress.Clear()
	opts, reports, leave, err := flags.join(cmd)
	if err != nil {
		return err
	}
	r, err := run.New(cmd.Context(), opts, progress)
	if err != nil {
		return errors.Join(err, leave())
	}
	defer func() {
		// Failing to tidy up is worth a line, but is not the lab's verdict.
		if err := errors.Join(r.Close(), leave()); err != nil {
			cmd.PrintErrln("lab: cleaning up:", err)
		}
	}()

	for _, job := range jobs {
		if err := r.CheckServer(job); err != nil {
			return err
		}
	}

	worst := result.Confirmed
	for i, job := range jobs {
		if i > 0 {
			cmd.PrintErrln()
		}
		if flags.full && job.Lab.Full == nil {
			cmd.PrintErrf("%s has no full profile, so it runs as usual.\n", job.Lab.Name)
		}
		res, err := r.Run(cmd.Context(), job)
		if err != nil {
			return err
		}
		// The figures are printed even if they could not be saved.
		saveErr := results.Save(res, job.Lab)
		if saveErr != nil {
			res.Report = ""
		} else if reports != "" {
			res.ReportURL = reports + filepath.Base(res.Report)
		}
		if err := errors.Join(printResult(cmd.OutOrStdout(), res, flags.json), saveErr); err != nil {
			return err
		}
		for _, v := range res.Variants {
			if flags.diagnose && !flags.json && v.Diagnosis != nil {
				fmt.Fprintf(cmd.OutOrStdout(), "\n%s: %s\n", v.Name, v.Diagnosis.Evidence)
			}
		}
		if result.Worse(res.Verdict, worst) {
			worst = res.Verdict
		}
	}
	switch worst {
	case result.Refuted:
		return exitError{exitRefuted}
	case result.Inconclusive:
		return exitError{exitInconclusive}
	}
	return nil
}

func printResult(out io.Writer, res *result.Result, asJSON bool) error {
	if asJSON {
		return report.JSON(out, res)
	}
	width, color := terminalStyle(out)
	fmt.Fprintln(out)
	return report.Terminal(out, res, width, color)
}

// terminalStyle says how to print a result to w.
func terminalStyle(w io.Writer) (width int, color bool) {
	if columns := terminalColumns(w); columns > 0 {
		return columns, os.Getenv("NO_COLOR") == ""
	}
	return 100, false
}

// terminalColumns is 0 for anything but a terminal that understands escape codes.
func terminalColumns(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return 0
	}
	columns, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	return columns
}
