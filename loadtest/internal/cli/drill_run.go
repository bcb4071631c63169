package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"headroom/loadtest/internal/archive"
	"headroom/loadtest/internal/drill"
	"headroom/loadtest/internal/drill/causes"
	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/drill/page"
	"headroom/loadtest/internal/result"
)

func drillService(cmd *cobra.Command, path string, flags drillFlags) error {
	if isSameFile(path, flags.junit) {
		return errors.New("--junit names the drill file, which it would replace; give another name, such as drill.xml")
	}
	res, err := drillResult(cmd, path, flags)
	if flags.junit != "" {
		if writeErr := writePrivate(flags.junit, func(w io.Writer) error { return page.JUnit(w, res, err) }); writeErr != nil {
			err = errors.Join(err, writeErr)
		}
	}
	if res == nil {
		return err
	}
	// The findings are printed even if they could not be saved.
	if flags.json {
		err = errors.Join(err, printJSON(cmd, res))
	} else {
		width, color := terminalStyle(cmd.OutOrStdout())
		cmd.PrintErrln()
		err = errors.Join(err, page.Terminal(cmd.OutOrStdout(), res, width, color))
	}
	switch {
	case err != nil:
		return err
	case res.Verdict == result.DrillFindings:
		return exitError{exitRefuted}
	case res.Verdict != result.DrillNoFinding:
		return exitError{exitInconclusive}
	}
	return nil
}

// drillResult has both a result and an error if the result could not be saved, and neither after --stand-by.
func drillResult(cmd *cobra.Command, path string, flags drillFlags) (*result.Drill, error) {
	d, err := file.Open(path, file.Options{AllowedHosts: flags.allowedHosts, Causes: causes.Names(), StandBy: flags.standBy})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; 'lab drill --init' writes a file to start from", err)
	} else if err != nil {
		return nil, err
	}
	if flags.standBy {
		return nil, drill.StandBy(cmd.Context(), d, func(line string) { fmt.Fprintln(cmd.OutOrStdout(), line+", until Ctrl-C") })
	}
	results, err := archive.Open(flags.out)
	if err == nil && flags.junit != "" {
		err = writePrivate(flags.junit, func(io.Writer) error { return nil }) // so that no drill is wasted on a bad path
	}
	if err != nil {
		return nil, err
	}
	started := time.Now()
	recorded, err := drill.Run(cmd.Context(), d, func(line string) { cmd.PrintErrln(line) })
	if err != nil {
		return nil, err
	}
	res := causes.Judge(recorded, d.Accept)
	res.Started, res.Seconds = started, time.Since(started).Seconds()
	if err = results.SaveDrill(res); err != nil {
		res.Report = ""
	}
	if flags.record != "" {
		err = errors.Join(err, writePrivate(flags.record, recorded.Write))
	}
	return res, err
}

// writePrivate replaces a file with one that only its owner can read.
func writePrivate(name string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	out, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if info, err := out.Stat(); err == nil && info.Mode().IsRegular() {
		_ = out.Chmod(0o600) // some shared folders have no modes
	}
	return errors.Join(write(out), out.Close())
}

func isSameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
