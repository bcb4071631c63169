package commands

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/stack"
	"headroom/loadtest/internal/stack/stacktest"
	"headroom/services/labkit/harness/freeport"
	"headroom/services/labkit/harness/procgroup"
	"headroom/services/platform/envconfig"
)

func TestACopyBuildsPassesItsTestsAndSells(t *testing.T) {
	t.Chdir(t.TempDir()) // away from the checkout
	output, code := lab(t, "copy", "my shop", "--module", "example.com/shop")
	require.Zero(t, code, output)
	output, code = lab(t, "copy", "my shop", "--module", "example.com/other")
	require.Equal(t, 2, code, output)
	t.Chdir("my shop")

	running := stacktest.Start(t, nil)
	inCopy := func(database string, args ...string) (string, error) {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Env = append(cmd.Environ(), "GOWORK=off", "GOPROXY=off", "GOFLAGS=-buildvcs=false -ldflags=-s", "TEST_DATABASE_URL="+database)
		output, err := cmd.CombinedOutput()
		return string(output), err
	}
	for _, command := range []string{"vet ./...", "build -o . ./...", "test ./..."} {
		output, err := inCopy(running.Database, strings.Fields(command)...)
		require.NoError(t, err, "go %s\n%s", command, output)
	}
	output, err := inCopy("", "test", "./internal/store")
	require.Error(t, err)
	assert.Contains(t, output, "TEST_DATABASE_URL")

	copied := &stack.Stack{Services: map[string]stack.Endpoint{"order": startCopy(t, running.Stack)}}
	tokens, err := running.MintSessions(t.Context(), 1)
	require.NoError(t, err)
	id, err := stacktest.Buy(t.Context(), copied, tokens[0], 1)
	require.NoError(t, err)
	ledger, err := running.Ledger(t.Context())
	require.NoError(t, err)
	require.Len(t, ledger, 1)
	assert.Equal(t, id, ledger[0].OrderID)
	assert.True(t, answersOK(copied.Services["order"].URL+"/api/orders/1/summary"))
	assert.ErrorContains(t, copied.Patch(t.Context(), map[string]string{"order.checkout.mode": "retry_unkeyed"}), "answered 405")
}

// startCopy runs the copy beside the stack's own order service, on the same database.
func startCopy(t *testing.T, s *stack.Stack) stack.Endpoint {
	ports, err := freeport.Reserve(2)
	require.NoError(t, err)
	t.Cleanup(ports.Release)
	public, admin := freeport.Addr(ports.Ports[0]), freeport.Addr(ports.Ports[1])
	program, err := filepath.Abs("order")
	require.NoError(t, err)
	cmd := exec.Command(program)
	cmd.Env = []string{
		"ORDER_ADDR=" + public, "ORDER_ADMIN_ADDR=" + admin, "ORDER_DATABASE_URL=" + s.Database,
		"ORDER_REQUEST_DEADLINE=1m", "ORDER_SESSIONS_LOAD_TIMEOUT=1m", "ORDER_POOL_ACQUIRE_TIMEOUT=1m",
	}
	for _, name := range []string{"auth", "payment", "inventory", "shipping", "loyalty"} {
		prefix := envconfig.Variable("order." + name)
		cmd.Env = append(cmd.Env, prefix+"_URL="+s.Services[name].URL, prefix+"_TIMEOUT=1m")
	}
	group, err := procgroup.New()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, group.Close()) })
	child, err := group.Spawn("the copy", cmd, t.Output())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, child.Stop(syscall.SIGTERM, time.Minute)) })
	require.Eventually(t, func() bool { return answersOK("http://" + public + "/ready") }, time.Minute, 20*time.Millisecond)
	return stack.Endpoint{URL: "http://" + public, Admin: "http://" + admin}
}

func answersOK(url string) bool {
	response, err := http.Get(url)
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}
