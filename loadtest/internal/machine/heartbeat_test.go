package machine

import (
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/load"
)

const ms = time.Millisecond

func TestAGapShowsOnEitherClock(t *testing.T) {
	assert.Equal(t, 20*ms, gap(20*ms, 20*ms))
	assert.Equal(t, time.Minute, gap(time.Minute, time.Minute), "stopped")
	assert.Equal(t, time.Minute, gap(20*ms, time.Minute), "the lid was closed")
	assert.Greater(t, gap(20*ms, -time.Minute), time.Minute, "the clock was set back")
}

func TestAHeartbeatNoticesThatItsProcessWasStopped(t *testing.T) {
	heartbeat := StartHeartbeat()
	defer heartbeat.Stop()
	require.NoError(t, exec.CommandContext(t.Context(), "sh", "-c", "kill -STOP $PPID; sleep 0.5; kill -CONT $PPID").Run())
	assert.True(t, slices.ContainsFunc(heartbeat.Stalls(), func(s load.Stall) bool { return s.Length >= 200*ms }))
}
