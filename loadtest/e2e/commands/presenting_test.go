package commands

import (
	"encoding/json"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/audit"
	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/stack"
	"headroom/loadtest/internal/stack/stacktest"
	"headroom/services/labkit/harness/freeport"
	"headroom/services/labkit/harness/procgroup"
)

func background(t *testing.T, cmd *exec.Cmd) *procgroup.Child {
	t.Helper()
	group, err := procgroup.New()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, group.Close()) })
	child, err := group.Spawn("lab", cmd, nil)
	require.NoError(t, err)
	return child
}

func page(url string) string {
	response, err := http.Get(url)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func awaitPage(t *testing.T, url, text string) {
	t.Helper()
	require.Eventually(t, func() bool { return strings.Contains(page(url), text) }, 2*patience, tick, "%s never had %s", url, text)
}

func TestAPresenterHoldsSwitchesAndResets(t *testing.T) {
	dir := t.TempDir()
	_, s := up(t, dir)
	must := func(want int, text string, args ...string) {
		t.Helper()
		output, code := lab(t, append(args, "--data", dir)...)
		require.Equal(t, want, code, output)
		require.Contains(t, output, text)
	}
	settings := func() map[string]string {
		values, err := s.Settings(t.Context())
		require.NoError(t, err)
		return values
	}

	must(0, "shipping.latency: 20ms -> 30ms", "set", "shipping.latency=30ms")
	must(2, "did you mean order.pool.size", "set", "payment.latency=1s", "order.pool.siz=3")
	must(0, "shipping.latency", "set")
	before := settings()
	assert.Equal(t, "50ms", before["payment.latency"], "a faulty set changes nothing")
	must(2, `did you mean "one-tx"`, "hold", tinyLab, "onetx")
	must(0, "has its earlier settings", "hold", tinyLab, "split-tx", "--for", "1s")
	assert.Equal(t, before, settings())

	hold := background(t, labCommand(t, "hold", tinyLab, "one-tx", "--for", "2m", "--data", dir))
	awaitPage(t, s.Lab+"/metrics", `headroom_load_offered{kind="hold",stack="live",stream="checkout"} 30`)
	assert.Equal(t, "one_tx", settings()["order.checkout.mode"])
	assert.Equal(t, "250ms", settings()["payment.latency"], "the fault before the first window has happened")
	must(2, "is loading this stack", "run", tinyLab, "--out", t.TempDir())

	must(0, "300ms", "set", "payment.latency", "300ms")
	must(0, "under the same load", "hold", tinyLab, "split-tx")
	assert.Equal(t, "split_tx", settings()["order.checkout.mode"])
	assert.Equal(t, "300ms", settings()["payment.latency"], "a switch keeps what was set by hand")
	assert.Contains(t, page(s.Lab+"/metrics"), `variant="split-tx"`)

	must(0, "Ended", "reset")
	require.NoError(t, hold.Wait())
	assert.Equal(t, catalog.Defaults(), settings())
	assert.Contains(t, page(s.Lab+"/metrics"), `headroom_stage{kind="background"`)
}

// onAttachedStack clears the PG* variables, which lab obeys on a server that is not its own.
func onAttachedStack(cmd *exec.Cmd) *exec.Cmd {
	cmd.Env = slices.DeleteFunc(cmd.Env, func(entry string) bool { return strings.HasPrefix(entry, "PG") })
	return cmd
}

func TestARunBesideAnAttachedStackIsShownAndLeavesItsDataAlone(t *testing.T) {
	live := stacktest.Start(t, nil)
	port, err := freeport.Reserve(1)
	require.NoError(t, err)
	defer port.Release()
	addr, home := freeport.Addr(port.Ports[0]), t.TempDir()
	described, err := json.Marshal(stack.Stack{Database: live.Database, Services: live.Services, Lab: "http://" + addr})
	require.NoError(t, err)
	attach := onAttachedStack(labCommand(t, "attach", "--listen", addr))
	attach.Dir, attach.Env = home, append(attach.Env, "HEADROOM_STACK="+string(described))
	background(t, attach)
	awaitPage(t, "http://"+addr+"/targets", "/scratch/order/metrics")

	run := onAttachedStack(labCommand(t, "run", tinyLab, "--variant", "split-tx", "--json"))
	run.Dir, run.Stderr = home, t.Output()
	printed := make(chan []byte, 1)
	go func() {
		line, _ := run.Output() // a busy machine makes it inconclusive, which is no matter here
		printed <- line
	}()
	awaitPage(t, "http://"+addr+"/scratch/order/metrics", `headroom_gate_limit{resource="db"} 2`)
	var res result.Result
	require.NoError(t, json.Unmarshal(<-printed, &res))
	assert.Positive(t, res.Variants[0].Goodput)
	assert.Contains(t, page(res.ReportURL), res.Title)
	assert.Contains(t, page("http://"+addr+"/reports/"), filepath.Base(res.Report))
	assert.Empty(t, page("http://"+addr+"/scratch/order/metrics"))
	assert.NotContains(t, page("http://"+addr+"/reports/..%2flive%2fstack.json"), "postgres://")

	books, err := audit.Run(t.Context(), live.Stack)
	require.NoError(t, err)
	assert.Zero(t, books.Paid+books.Pending+books.Charges)
	conn, err := pgx.Connect(t.Context(), live.Database)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	var left int
	require.NoError(t, conn.QueryRow(t.Context(), "SELECT count(*) FROM pg_database WHERE datname = 'headroom_lab'").Scan(&left))
	assert.Zero(t, left)
}
