// Command dependency runs one plain stub, named by its argument and configured by variables that
// begin with that name, such as INVENTORY_LATENCY.
package main

import (
	"fmt"
	"os"
	"strings"

	"headroom/services/labkit/liveserver"
	"headroom/stubs/dependency"
)

func main() {
	var names []string
	for _, kind := range dependency.Kinds {
		if len(os.Args) == 2 && os.Args[1] == kind.Name {
			liveserver.Main(kind.Name, kind.Declare, kind.Run)
			return
		}
		names = append(names, kind.Name)
	}
	fmt.Fprintln(os.Stderr, "usage: dependency", strings.Join(names, "|"))
	os.Exit(2)
}
