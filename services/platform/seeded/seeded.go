// Package seeded runs property tests from a fixed seed, so that a commit passes or fails the same
// way on every machine. To try other cases, set RAPID_SEED, and RAPID_CHECKS for more of them.
package seeded

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// Check is rapid.Check, which left alone takes a new seed for each run.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		require.NoError(t, seed.Set("1"))
	}
	rapid.Check(t, property)
}
