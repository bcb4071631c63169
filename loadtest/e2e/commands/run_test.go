package commands

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/stack/stacktest"
)

// labRun is the real lab program, with real k6 and PostgreSQL beneath it.
type labRun struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
	out            string
}

func startRun(t *testing.T, args ...string) *labRun {
	t.Helper()
	r := &labRun{out: filepath.Join(t.TempDir(), "my results")}
	r.Cmd = exec.CommandContext(t.Context(), filepath.Join(stacktest.Programs(t), "lab"),
		append([]string{"run", "--json", "--out", r.out}, args...)...)
	r.Stdout, r.Stderr = &r.stdout, &r.stderr
	require.NoError(t, r.Start())
	return r
}

func (r *labRun) exitCode() int {
	_ = r.Wait()
	return r.ProcessState.ExitCode()
}

// result checks that the exit code goes with the verdict.
func (r *labRun) result(t *testing.T) (res result.Result) {
	t.Helper()
	code := r.exitCode()
	require.NoError(t, json.Unmarshal(r.stdout.Bytes(), &res), r.stderr.String())
	require.Equal(t, map[result.Verdict]int{result.Confirmed: 0, result.Refuted: 1, result.Inconclusive: 3}[res.Verdict], code)
	return res
}

// runTo runs a lab whose verdict on a quiet machine is known. Package run tests the judge on saved runs.
func runTo(t *testing.T, want result.Verdict, args ...string) (run *labRun, res result.Result) {
	t.Helper()
	excused := untilSettled(t, func() bool {
		run = startRun(t, args...)
		res = run.result(t)
		return res.Verdict == result.Inconclusive
	})
	require.True(t, res.Verdict == want || excused, "not %s: %s", want, &run.stdout)
	return run, res
}

// children returns lab's children by name.
func (r *labRun) children() map[string]*process.Process {
	byName := map[string]*process.Process{}
	children, _ := (&process.Process{Pid: int32(r.Process.Pid)}).Children()
	for _, child := range children {
		name, _ := child.Name()
		byName[name] = child
	}
	return byName
}

// loading waits until k6 runs, and returns lab's children.
func (r *labRun) loading(t *testing.T) (children map[string]*process.Process) {
	t.Helper()
	require.Eventually(t, func() bool {
		children = r.children()
		return children["k6"] != nil && children["order"] != nil
	}, 2*time.Minute, 50*time.Millisecond)
	return children
}

func TestATinyLabIsPredictedMeasuredJudgedAndSaved(t *testing.T) {
	run, res := runTo(t, result.Confirmed, tinyLab)

	assert.Contains(t, run.stderr.String(), "Predicted goodput")
	require.Len(t, res.Checks, 2)
	assert.Equal(t, "The fix gives at least 1.5 times the goodput", res.Claims[0].Text)
	require.Len(t, res.Variants, 2)
	broken, fixed := res.Variants[0], res.Variants[1]
	assert.Empty(t, slices.Concat(broken.Violations, fixed.Violations))
	assert.Equal(t, map[string]string{"order.checkout.mode": "one_tx"}, broken.Settings)
	assert.InDelta(t, 2/0.25, *broken.PredictedGoodput, 0.5)
	assert.InDelta(t, 30, *fixed.PredictedGoodput, 0.01)
	assert.Empty(t, fixed.Timeline)
	assert.Equal(t, "order.db", broken.Windows[0].Gates[0].Name)
	assert.Len(t, fixed.Windows[0].Streams, 4)

	page, err := os.ReadFile(res.Report)
	require.NoError(t, err)
	assert.Contains(t, string(page), "The smallest lab")
	saved, err := filepath.Glob(filepath.Join(run.out, "tiny-*.json"))
	require.NoError(t, err)
	require.Len(t, saved, 1)
	data, err := os.ReadFile(saved[0])
	require.NoError(t, err)
	assert.Contains(t, string(data), `"checkout: requests"`)
	assert.Contains(t, string(data), `"outside_s"`)
}

// The pool's deadlock is no matter of timing, so each probe has an exact count to find.
func TestProbesNginxAndAKillWorkOnADeadlockedPool(t *testing.T) {
	_, res := runTo(t, result.Confirmed, "testdata/stuck.yaml")

	assert.Empty(t, res.Variants[0].Crash, "a kill that the lab asks for is no crash")
	assert.Equal(t, "kill -9 order", res.Faults[0].Text)
}

// One connection that is held for 250 ms cannot carry 12 checkouts a second on any machine.
func TestUnderLoadTurningTheFixOffRefutesTheLabEvenInAPartialRun(t *testing.T) {
	_, res := runTo(t, result.Refuted, tinyLab, "--variant", "split-tx",
		"--set", "order.checkout.mode=one_tx", "--set", "order.pool.size=1", "--set", "payment.latency=250ms")
	assert.False(t, res.Claims[0].Holds)
	assert.Len(t, res.Unjudged, 3)
}

func TestAPartialRunIsNeverConfirmed(t *testing.T) {
	res := startRun(t, tripletsLab, "--variant", "first").result(t)
	assert.Equal(t, result.Inconclusive, res.Verdict)
	assert.Equal(t, []string{"second", "third"}, res.Skipped)
	assert.NotEmpty(t, res.Reason)
}

func TestAServiceThatDiesRefutesTheLab(t *testing.T) {
	run := startRun(t, tinyLab, "--variant", "split-tx")
	require.NoError(t, run.loading(t)["order"].Kill())

	res := run.result(t)
	assert.Equal(t, result.Refuted, res.Verdict)
	assert.Empty(t, res.SecondRuns)
	assert.Contains(t, res.Variants[0].Crash, "order")
	assert.True(t, slices.ContainsFunc(res.Claims, func(c result.Claim) bool { return c.Text == "Every service stays up" && !c.Holds }))
}

func TestAnInterruptLeavesNoProcessAndNoResult(t *testing.T) {
	run := startRun(t, tinyLab)
	children := run.loading(t)
	require.NoError(t, run.Process.Signal(os.Interrupt))

	assert.Equal(t, 130, run.exitCode())
	assert.Empty(t, run.stdout.String())
	for name, child := range children {
		running, _ := child.IsRunning()
		assert.False(t, running, name)
	}
}

func TestBadArgumentsAreNamedBeforeAnythingStarts(t *testing.T) {
	for want, args := range map[string][]string{
		"name a lab":          {},
		"not both":            {tinyLab, "--all"},
		"no such file":        {tinyLab, "no/such.yaml"},
		`"split-tx"`:          {tinyLab, "--variant", "split"},
		"order.pool.size":     {tinyLab, "--set", "order.pool.sise=3"},
		"name=value":          {tinyLab, "--set", "order.pool.size"},
		"--repeat":            {tinyLab, "--repeat", "0"},
		"cannot save results": {tinyLab, "--out", tinyLab + "/lab.yaml/results"},
	} {
		run := startRun(t, args...)
		assert.Equal(t, 2, run.exitCode(), want)
		assert.Contains(t, run.stderr.String(), want)
		assert.NotContains(t, run.stderr.String(), "Predicted")
	}
}
