package localpg_test

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/labkit/harness/freeport"
	"headroom/services/labkit/harness/localpg"
	"headroom/services/labkit/harness/procgroup"
)

func setUp(t *testing.T) (group *procgroup.Group, port int) {
	group, err := procgroup.New()
	require.NoError(t, err)
	reserved, err := freeport.Reserve(1)
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, group.Close())
		reserved.Release()
	})
	return group, reserved.Ports[0]
}

func start(t *testing.T, group *procgroup.Group, opts localpg.Options, port int) *localpg.Server {
	cluster, err := localpg.Init(t.Context(), group, opts)
	require.NoError(t, err)
	server, err := cluster.Start(t.Context(), port, nil)
	require.NoError(t, err)
	return server
}

func ask(t *testing.T, server *localpg.Server, query string) (answer string) {
	conn, err := pgx.Connect(t.Context(), server.URL("postgres"))
	require.NoError(t, err)
	defer conn.Close(t.Context())
	require.NoError(t, conn.QueryRow(t.Context(), query).Scan(&answer))
	return answer
}

func TestAServerIsPrivateAndMeasurable(t *testing.T) {
	t.Setenv("PGDATA", "/nowhere")
	t.Setenv("LC_ALL", "no_SUCH.locale")
	group, port := setUp(t)
	server := start(t, group, localpg.Options{Dir: filepath.Join(group.TempDir(), "pg"), Scratch: true}, port)

	for name, want := range map[string]string{
		"listen_addresses": "127.0.0.1", "unix_socket_directories": "", "server_encoding": "UTF8", "lc_messages": "C",
		"shared_preload_libraries": "pg_stat_statements", "track_io_timing": "on", "max_connections": "300", "fsync": "off",
	} {
		assert.Equal(t, want, ask(t, server, "SHOW "+name), name)
	}
	_, err := pgx.Connect(t.Context(), strings.Replace(server.URL("postgres"), "@", "wrong@", 1))
	assert.ErrorContains(t, err, "password authentication failed")
	assert.NoError(t, server.Stop())
}

func TestDataInAPrivateFolderSurvivesAKilledServer(t *testing.T) {
	private := t.TempDir()
	require.NoError(t, os.Chmod(private, 0o700))
	opts := localpg.Options{Dir: filepath.Join(private, "my data")}
	group, port := setUp(t)
	server := start(t, group, opts, port)
	require.NoError(t, server.Exec(t.Context(), "postgres", "CREATE TABLE kept AS SELECT 'whole' AS word"))

	server.Kill()
	server = start(t, group, opts, port)

	assert.Equal(t, "whole", ask(t, server, "SELECT word FROM kept"))
	assert.Equal(t, "on", ask(t, server, "SHOW fsync"))
	require.NoError(t, server.Stop())
	info, err := os.Stat(private)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o700), info.Mode().Perm())
}

func TestABusyPortIsReportedInTheServersWords(t *testing.T) {
	group, port := setUp(t)
	listener, err := net.Listen("tcp", freeport.Addr(port))
	require.NoError(t, err)
	defer listener.Close()
	cluster, err := localpg.Init(t.Context(), group, localpg.Options{Dir: filepath.Join(group.TempDir(), "pg"), Scratch: true})
	require.NoError(t, err)

	_, err = cluster.Start(t.Context(), port, nil)

	assert.ErrorContains(t, err, "already in use")
}

func TestDataOfAMissingVersionNamesThatVersion(t *testing.T) {
	group, _ := setUp(t)
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "data"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "data", "PG_VERSION"), []byte("99\n"), 0o600))

	_, err := localpg.Init(t.Context(), group, localpg.Options{Dir: dir})

	assert.ErrorContains(t, err, "needs PostgreSQL 99, which is not installed (found ")
}

func TestAnOldServerOnPATHIsPassedOver(t *testing.T) {
	old := t.TempDir()
	for _, program := range []string{"postgres", "initdb"} {
		require.NoError(t, os.WriteFile(filepath.Join(old, program), []byte("#!/bin/sh\necho 'postgres (PostgreSQL) 14.9'\n"), 0o700))
	}
	t.Setenv("PATH", old+":"+os.Getenv("PATH"))

	install, err := localpg.Find()

	require.NoError(t, err)
	assert.GreaterOrEqual(t, install.Major, 15)
}
