package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
)

type drillFlags struct {
	init, json, standBy bool
	out, junit, record  string
	curl                string
	allowedHosts        []string
}

func drillCommand() *cobra.Command {
	var flags drillFlags
	cmd := &cobra.Command{
		Use:   "drill FILE | --init [--curl FILE] [FILE]",
		Short: "Find the labs' faults in your own service, in any language",
		Long: `Find the labs' faults in your own service, with no change to its code.

Point the service's URL for a dependency at the port that the drill file names. The drill sends the
file's requests, makes that dependency slow, hung and failing in turn, and names the faults that it
sees. It needs no other program.

Every request in the file is really sent, a POST too, so use a test environment.

Exit codes: 0 no finding, 1 findings, 2 usage or set-up, 3 inconclusive.`,
		Example: `  lab drill --init
  lab drill --init --curl requests.txt
  lab drill drill.yaml
  lab drill drill.yaml --stand-by
  lab drill drill.yaml --json --junit drill.xml --allow-host shop.test`,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) > 1:
				return fmt.Errorf("give one drill file, not %d", len(args))
			case flags.init && cmd.Flags().Changed("curl"):
				return writeDrillFromCurl(cmd, append(args, "drill.yaml")[0], flags.curl)
			case flags.init:
				return writeStarterDrill(cmd, append(args, "drill.yaml")[0])
			case cmd.Flags().Changed("curl"):
				return errors.New("--curl writes a drill file, so it goes with --init")
			case len(args) == 0:
				return errors.New("give a drill file; 'lab drill --init' writes one to start from")
			}
			return drillService(cmd, args[0], flags)
		},
	}
	f := cmd.Flags()
	f.BoolVar(&flags.init, "init", false, "write a commented file to start from (default drill.yaml)")
	f.StringVar(&flags.curl, "curl", "", "with --init, take the requests from the curl commands in this `file` (- for stdin)")
	f.BoolVar(&flags.json, "json", false, "print the result as one line of JSON")
	f.StringVar(&flags.out, "out", defaultResults, "save the result and the report in this `folder`")
	f.StringSliceVar(&flags.allowedHosts, "allow-host", nil, "let the file name this `host`, beside loopback (repeatable)")
	f.StringVar(&flags.junit, "junit", "", "also write a JUnit `file`, with a case for each check")
	f.BoolVar(&flags.standBy, "stand-by", false, "run only the stand-ins and the database's relay until Ctrl-C, for while the service starts or is seeded")
	f.StringVar(&flags.record, "record", "", "save all that was seen in this `file`, for the drill's own tests")
	_ = f.MarkHidden("record") // fails only for a flag that does not exist
	for _, ofADrill := range []string{"json", "out", "junit", "record"} {
		cmd.MarkFlagsMutuallyExclusive("init", "stand-by", ofADrill)
	}
	_ = cmd.MarkFlagDirname("out") // fails only for a flag that does not exist
	return cmd
}
