package commands

import (
	"bufio"
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/audit"
	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/stack"
	"headroom/loadtest/internal/stack/stacktest"
	"headroom/services/labkit/harness/freeport"
	"headroom/services/labkit/harness/procgroup"
)

func up(t *testing.T, dir string) (*exec.Cmd, *stack.Stack) {
	t.Helper()
	group, err := procgroup.New()
	require.NoError(t, err)
	cmd := labCommand(t, "up", "--data", dir, "--free-ports", "--json")
	cmd.Stderr = t.Output()
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, group.Start(cmd))
	t.Cleanup(func() {
		if cmd.ProcessState == nil {
			interrupt(t, cmd)
		}
		assert.NoError(t, group.Close())
	})
	line, err := bufio.NewReader(out).ReadBytes('\n')
	require.NoError(t, err)
	var s stack.Stack
	require.NoError(t, json.Unmarshal(line, &s))
	return cmd, &s
}

func interrupt(t *testing.T, cmd *exec.Cmd) {
	assert.NoError(t, cmd.Process.Signal(os.Interrupt))
	assert.NoError(t, cmd.Wait())
}

func alive(p *process.Process) bool {
	status, err := p.Status()
	return err == nil && !slices.Contains(status, process.Zombie)
}

func requirePaid(t *testing.T, s *stack.Stack, orders int) {
	t.Helper()
	report, err := audit.Run(t.Context(), s)
	require.NoError(t, err)
	require.Equal(t, audit.Report{Paid: orders, Charges: orders, Violations: []string{}}, report)
}

func TestOrdersOutliveLabUpAndNoProcessDoes(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my shop")
	cmd, s := up(t, dir)
	stacktest.RequireBuy(t, s)
	family := descendants(int32(cmd.Process.Pid))
	require.Greater(t, len(family), len(catalog.Services)+2, "the watchdog, PostgreSQL and its backends too")

	require.NoError(t, cmd.Process.Kill())
	require.Error(t, cmd.Wait())

	require.Eventually(t, func() bool { return !slices.ContainsFunc(family, alive) }, patience, tick)
	output, code := lab(t, "audit", "--data", dir)
	assert.Equal(t, 2, code)
	assert.Contains(t, output, "no stack is running")

	cmd, s = up(t, dir)
	stacktest.RequireBuy(t, s)
	family = descendants(int32(cmd.Process.Pid))
	interrupt(t, cmd)
	assert.False(t, slices.ContainsFunc(family, alive))
	assert.NoFileExists(t, filepath.Join(dir, "stack.json"))

	_, s = up(t, dir)
	requirePaid(t, s, 2)
}

func TestLabUpRestartsWhatDies(t *testing.T) {
	dir := t.TempDir()
	_, s := up(t, dir)
	stacktest.RequireBuy(t, s)

	payment := s.Services["payment"]
	require.NoError(t, syscall.Kill(payment.PID, syscall.SIGKILL))
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		now, err := stack.Open(dir)
		require.NoError(c, err)
		assert.NotContains(c, []int{0, payment.PID}, now.Services["payment"].PID)
		assert.Equal(c, payment.URL, now.Services["payment"].URL)
	}, patience, tick)

	pidFile, err := os.ReadFile(filepath.Join(dir, "postgres", "data", "postmaster.pid"))
	require.NoError(t, err)
	postmaster, err := strconv.Atoi(strings.Fields(string(pidFile))[0])
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(postmaster, syscall.SIGKILL))
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		conn, err := pgx.Connect(t.Context(), s.Database)
		require.NoError(c, err)
		assert.NoError(c, conn.Close(t.Context()))
	}, patience, tick)
	requirePaid(t, s, 1)
}

func TestALiveStackTakesSettingsOwnsItsFolderAndCanBeAudited(t *testing.T) {
	t.Setenv("ORDER_POOL_SIZE", "17")
	t.Setenv("PAYMENT_ADMIN_TOKEN", "a-token-for-this-test")
	dir := t.TempDir()
	_, s := up(t, dir)
	assert.Equal(t, "17", stacktest.Setting(t, s, "order.pool.size"))
	assert.FileExists(t, filepath.Join(dir, "logs", "postgresql.log"))

	output, code := lab(t, "up", "--data", dir, "--free-ports")
	assert.Equal(t, 2, code)
	assert.Contains(t, output, "already running")

	stacktest.RequireBuy(t, s)
	output, code = lab(t, "audit", "--data", dir, "--json")
	assert.Equal(t, 0, code)
	assert.JSONEq(t, `{"paid":1,"pending":0,"charges":1,"violations":[],"violation_count":0, "charged_twice": 0, "unmatched_charges": 0}`, output)

	conn, err := pgx.Connect(t.Context(), s.Database)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), `UPDATE products SET stock = stock - 1 WHERE sku = 'SKU-9'`)
	require.NoError(t, err)
	output, code = lab(t, "audit", "--data", dir)
	assert.Equal(t, 1, code)
	assert.Contains(t, output, "SKU-9 does not add up")
}

func TestABusyDefaultPortIsNamedWithTheWayOut(t *testing.T) {
	// If this fails, something else keeps the port busy, which serves as well.
	if listener, err := net.Listen("tcp", freeport.Addr(8080)); err == nil {
		defer listener.Close()
	}
	output, code := lab(t, "up", "--data", t.TempDir())
	assert.Equal(t, 2, code)
	assert.Contains(t, output, "8080 (order)")
	assert.Contains(t, output, "--free-ports")
}
