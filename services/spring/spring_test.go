// Maven takes as long under the race detector as without it, so `make test` runs this once, by itself.

//go:build !race

// Package spring is a Maven module. This file runs its tests on a private PostgreSQL.
package spring

import (
	"flag"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"headroom/services/labkit/harness/jdk"
	"headroom/services/labkit/harness/localpg/pgtest"
)

var only = flag.String("java", "*Test", "run only these of the Java tests, as Maven's -Dtest names them")

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestTheJavaTestsPass(t *testing.T) {
	java, err := jdk.Find()
	require.NoError(t, err, "`make test` installs one")
	maven, err := java.Maven(t.Context(), ".", "test", "-Dtest="+*only)
	require.NoError(t, err, "`make test` installs it")
	maven.Env = append(maven.Env, "TEST_DATABASE_URL="+pgtest.URL(t))
	maven.Stdout, maven.Stderr = t.Output(), t.Output()
	require.NoError(t, maven.Run(), "each test's own output is in target/surefire-reports")
}
