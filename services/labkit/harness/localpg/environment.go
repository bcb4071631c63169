package localpg

import (
	"os"
	"strings"
)

// ClearEnvironment removes PGSERVICE, PGOPTIONS and the other PG* variables from this process.
// They describe the user's own servers, and pgx applies them to every connection: it has no way
// to parse a URL without them.
func ClearEnvironment() {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "PG") {
			_ = os.Unsetenv(name) // it fails only for a name that could not have been set
		}
	}
}
