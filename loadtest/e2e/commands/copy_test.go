package commands

import (
	"debug/buildinfo"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/stack"
	"headroom/loadtest/internal/stack/stacktest"
	"headroom/services/labkit/harness/freeport"
	"headroom/services/labkit/harness/procgroup"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/testdb"
)

func TestACopyBuildsPassesItsTestsAndSells(t *testing.T) {
	t.Chdir(t.TempDir()) // away from the checkout
	output, code := lab(t, "copy", "my shop", "--module", "example.com/shop", "--name", "My Shop")
	require.Equal(t, 2, code, output)
	require.NoDirExists(t, "my shop")
	output, code = lab(t, "copy", "my shop", "--module", "example.com/shop", "--name", "my-shop")
	require.Zero(t, code, output)
	output, code = lab(t, "copy", "my shop", "--module", "example.com/other")
	require.Equal(t, 2, code, output)
	t.Chdir("my shop")

	running := stacktest.Start(t, nil)
	t.Setenv(testdb.Variable, "")
	output, err := inCopy(t, "go test -vet=off ./internal/store")
	require.Error(t, err)
	assert.Contains(t, output, testdb.Variable)
	t.Setenv(testdb.Variable, running.Database)
	for _, command := range []string{"go vet ./...", inFile(t, "Dockerfile", `(?m)^RUN (.*go build.*)$`), "go test -vet=off -p 2 ./..."} {
		output, err := inCopy(t, command)
		require.NoError(t, err, "%s\n%s", command, output)
	}
	program := inFile(t, "Dockerfile", `(?m)^COPY --from=build /src/(\S+) /usr/local/bin/$`)
	assert.Equal(t, program, inFile(t, "Dockerfile", `(?m)^ENTRYPOINT \["/usr/local/bin/(.+)"\]$`))
	assert.Equal(t, "10001:10001", inFile(t, "Dockerfile", `(?m)^USER (.+)$`))
	assert.Equal(t, inFile(t, "go.mod", `(?m)^go (\d+\.\d+)`), inFile(t, "Dockerfile", `(?m)^FROM golang:(\d+\.\d+)`))
	built, err := buildinfo.ReadFile(program)
	require.NoError(t, err)
	assert.Contains(t, built.Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "0"}, "the image has no C library")

	database := testdb.URL(t)
	settings := map[string]string{"database.url": database, "request.deadline": "1m", "sessions.load_timeout": "1m", "pool.acquire_timeout": "1m"}
	for _, name := range []string{"auth", "payment", "inventory", "shipping", "loyalty"} {
		settings[name+".url"], settings[name+".timeout"] = running.Services[name].URL, "1m"
	}
	endpoint, _ := startCopy(t, program, settings)
	copied := &stack.Stack{Database: database, Services: map[string]stack.Endpoint{"order": endpoint}}
	require.NoError(t, copied.WithDatabase(t.Context(), func(conn *pgx.Conn) error {
		_, err := conn.Exec(t.Context(), "SELECT FROM my_shop_migrations;"+inFile(t, "README.md", "(?s)```sql\n(.+?)```"))
		return err
	}))
	tokens, err := running.MintSessions(t.Context(), 1)
	require.NoError(t, err)
	id, err := stacktest.Buy(t.Context(), copied, tokens[0], 1)
	require.NoError(t, err)
	ledger, err := running.Ledger(t.Context())
	require.NoError(t, err)
	require.Len(t, ledger, 1)
	assert.Equal(t, id, ledger[0].OrderID)
	summary, err := http.NewRequestWithContext(t.Context(), http.MethodGet, fmt.Sprintf("%s/api/orders/%d/summary", endpoint.URL, id), nil)
	require.NoError(t, err)
	summary.Header.Set("Authorization", "Bearer "+tokens[0])
	response, err := http.DefaultClient.Do(summary)
	require.NoError(t, err)
	defer response.Body.Close()
	assert.Equal(t, http.StatusOK, response.StatusCode)
	assert.ErrorContains(t, copied.Patch(t.Context(), map[string]string{"order.checkout.mode": "retry_unkeyed"}), "answered 405")

	var named bool
	require.NoError(t, copied.WithDatabase(t.Context(), func(conn *pgx.Conn) error {
		return conn.QueryRow(t.Context(), "SELECT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = 'my-shop')").Scan(&named)
	}))
	assert.True(t, named, "its connections have its name")
}

// inCopy runs a command line in the working directory, with nothing but the module cache.
func inCopy(t *testing.T, command string) (string, error) {
	cmd := exec.CommandContext(t.Context(), "sh", "-c", command)
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "GOPROXY=off", "GOFLAGS=-buildvcs=false -ldflags=-s")
	output, err := cmd.CombinedOutput()
	return string(output), err
}

// inFile returns the first group of a pattern that the file must match.
func inFile(t *testing.T, file, pattern string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	match := regexp.MustCompile(pattern).FindSubmatch(text)
	require.NotNil(t, match, "%s has no %s", file, pattern)
	return string(match[1])
}

// startCopy runs the program in the working directory until the test ends.
func startCopy(t *testing.T, name string, settings map[string]string) (stack.Endpoint, *procgroup.Child) {
	ports, err := freeport.Reserve(2)
	require.NoError(t, err)
	t.Cleanup(ports.Release)
	public, admin := freeport.Addr(ports.Ports[0]), freeport.Addr(ports.Ports[1])
	settings["addr"], settings["admin.addr"] = public, admin
	program, err := filepath.Abs(name)
	require.NoError(t, err)
	cmd := exec.Command(program)
	for setting, value := range settings {
		cmd.Env = append(cmd.Env, envconfig.Variable(name+"."+setting)+"="+value)
	}
	group, err := procgroup.New()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, group.Close()) })
	child, err := group.Spawn("the copy", cmd, t.Output())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, child.Stop(syscall.SIGTERM, time.Minute)) })
	require.Eventually(t, func() bool { return answersOK("http://" + public + "/ready") }, time.Minute, 20*time.Millisecond)
	return stack.Endpoint{URL: "http://" + public, Admin: "http://" + admin}, child
}

func answersOK(url string) bool {
	response, err := http.Get(url)
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}
