package dependency

import (
	"fmt"
	"os"
	"strings"

	"headroom/services/labkit/liveserver"
)

// Main runs the stub that the program's argument names.
func Main() {
	var names []string
	for _, kind := range Kinds {
		if len(os.Args) == 2 && os.Args[1] == kind.Name {
			liveserver.Main(kind.Name, kind.Declare, kind.Run)
			return
		}
		names = append(names, kind.Name)
	}
	fmt.Fprintln(os.Stderr, "usage: dependency", strings.Join(names, "|"))
	os.Exit(2)
}
