package commands

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/machine"
	"headroom/loadtest/internal/spec"
)

// untilSettled repeats an attempt, up to three times, while it ends inconclusive on a machine that the test
// itself found quiet. It reports whether the last one was inconclusive and the test saw a reason for that.
// So the program's own word never decides which verdict a test expects.
func untilSettled(t *testing.T, attempt func() (inconclusive bool)) (excused bool) {
	t.Helper()
	for range 3 {
		start := time.Now()
		monitor, err := machine.Start(t.Context())
		require.NoError(t, err)
		inconclusive := attempt()
		seen := machine.Judge(monitor.Stop(start), spec.Window{To: time.Since(start)}).Against(false)
		if !inconclusive {
			return false
		}
		if seen != "" {
			t.Log("inconclusive, and", seen)
			return true
		}
	}
	return false
}
