// Package pgtest gives each test an empty database on a real PostgreSQL server,
// which is private to the test binary and starts on first use.
//
//	func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }
package pgtest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"headroom/services/labkit/harness/freeport"
	"headroom/services/labkit/harness/localpg"
	"headroom/services/labkit/harness/procgroup"
	"headroom/services/platform/testdb"
)

var (
	group     *procgroup.Group
	ports     *freeport.Reservation
	server    = sync.OnceValues(start)
	databases atomic.Int64
)

// Main runs the tests, removes the server, and returns the exit code.
func Main(m *testing.M) int { return cleanUp(m.Run()) }

// MainForTestDB is Main for tests that use testdb.URL. Unless testdb.Variable names a server already, it
// starts the private one at once, and names it there.
func MainForTestDB(m *testing.M) int {
	if os.Getenv(testdb.Variable) != "" {
		return Main(m)
	}
	s, err := server()
	if err == nil {
		err = os.Setenv(testdb.Variable, s.URL("postgres"))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "pgtest: these tests need PostgreSQL; `make test` sets it up:", err)
		return cleanUp(1)
	}
	return Main(m)
}

func cleanUp(code int) int {
	if ports != nil {
		ports.Release()
	}
	if group != nil {
		if err := group.Close(); err != nil {
			fmt.Fprintln(os.Stderr, "pgtest:", err)
			return 1
		}
	}
	return code
}

// URL returns the connection string of a new database, dropped when the test ends.
func URL(t testing.TB) string {
	t.Helper()
	s, err := server()
	require.NoError(t, err, "these tests need PostgreSQL; `make test` sets it up")
	name := fmt.Sprintf("test_%d", databases.Add(1))
	require.NoError(t, s.CreateDatabase(t.Context(), name))
	t.Cleanup(func() { require.NoError(t, s.DropDatabase(context.Background(), name)) })
	return s.URL(name)
}

func start() (_ *localpg.Server, err error) {
	if group, err = procgroup.New(); err != nil {
		return nil, err
	}
	if ports, err = freeport.Reserve(1); err != nil {
		return nil, err
	}
	ctx := context.Background()
	cluster, err := localpg.Init(ctx, group, localpg.Options{Dir: filepath.Join(group.TempDir(), "postgres"), Scratch: true})
	if err != nil {
		return nil, err
	}
	return cluster.Start(ctx, ports.Ports[0], nil)
}
