package pgtest

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/labkit/harness/freeport"
	"headroom/services/labkit/harness/procgroup"
	"headroom/services/labkit/harness/toolpath"
)

const bouncerConfig = `[databases]
* = host=%s port=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = scram-sha-256
auth_file = %s
pool_mode = transaction
default_pool_size = %d
`

// BehindPgBouncer puts PgBouncer in transaction mode, with so many server connections, in front of a
// database until the test ends. It returns the URL that a service should use.
func BehindPgBouncer(t testing.TB, database string, connections int) string {
	t.Helper()
	programs := toolpath.Find("pgbouncer", "/usr/sbin")
	require.NotEmpty(t, programs, "this test needs pgbouncer; `make test` installs it")
	u, err := url.Parse(database)
	require.NoError(t, err)
	port, err := freeport.Reserve(1)
	require.NoError(t, err)
	t.Cleanup(port.Release)
	children, err := procgroup.New()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, children.Close()) })

	config, users := filepath.Join(children.TempDir(), "pgbouncer.ini"), filepath.Join(children.TempDir(), "users")
	password, _ := u.User.Password()
	require.NoError(t, os.WriteFile(users, fmt.Appendf(nil, "%q %q\n", u.User.Username(), password), 0o600))
	require.NoError(t, os.WriteFile(config, fmt.Appendf(nil, bouncerConfig, u.Hostname(), u.Port(), port.Ports[0], users, connections), 0o600))
	args := []string{config}
	if os.Geteuid() == 0 { // it refuses to run as root, and reads its files before it changes user
		args = []string{"--user=nobody", config}
	}
	child, err := children.Spawn("PgBouncer", exec.Command(programs[0], args...), nil)
	require.NoError(t, err)
	t.Cleanup(child.Kill)

	u.Host, u.RawQuery = freeport.Addr(port.Ports[0]), "sslmode=disable&default_query_exec_mode=exec"
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		select {
		case <-child.Done():
			require.NoError(c, child.ExitError())
		default:
		}
		conn, err := pgx.Connect(t.Context(), u.String())
		require.NoError(c, err)
		require.NoError(c, conn.Close(t.Context()))
	}, 20*time.Second, 20*time.Millisecond)
	return u.String()
}
