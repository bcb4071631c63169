package commands

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/result"
)

func TestAPauseThatOutlastsALoadIsNamedAndItsVariantRunsOnceMore(t *testing.T) {
	run := startRun(t, tripletsLab, "--variant", "first", "--variant", "second")
	lab, k6 := &process.Process{Pid: int32(run.Process.Pid)}, new(process.Process)
	// Either variant will do. k6 opens no connection before its load has begun.
	require.Eventually(t, func() bool {
		if k6 = run.children()["k6"]; k6 == nil {
			return false
		}
		connections, _ := k6.Connections()
		return len(connections) > 0
	}, 2*time.Minute, 50*time.Millisecond)

	require.NoError(t, k6.Suspend())
	require.NoError(t, lab.Suspend())
	all := append([]*process.Process{lab}, descendants(lab.Pid)...)
	for _, p := range all {
		_ = p.Suspend() // it may have ended by itself
	}
	time.Sleep(3 * time.Second)
	for _, p := range all {
		_ = p.Resume()
	}

	res := run.result(t)
	assert.Regexp(t, `was disturbed, so it runs once more: lab and k6 stalled for (2\.9|[3-9]|\d\d)`, run.stderr.String())
	assert.True(t, slices.ContainsFunc(res.SecondRuns, func(s result.SecondRun) bool { return strings.HasPrefix(s.Reason, "lab and k6 stalled") }))
	for _, v := range res.Variants {
		assert.Less(t, v.StalledMS, 2900.0, "the paused run is never judged")
	}
}
