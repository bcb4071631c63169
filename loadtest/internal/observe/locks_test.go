package observe

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/result"
)

func TestWithoutPostgreSQLTheLockProbeSaysSoAndMeasuresNothing(t *testing.T) {
	s, _ := scripted(t, nil)
	finding, err := watchLocks(t.Context(), s, time.Time{})
	require.NoError(t, err)
	assert.Regexp(t, "^Not all of the window could be read", finding.Evidence.Text)
	assert.True(t, math.IsNaN(finding.Values[0]))
}

func TestTheLongestQueueIsChosenAndADeadlockHasNoHead(t *testing.T) {
	session := func(pid int, lock string, blockers ...int) lockSession {
		return lockSession{result.LockSession{PID: pid, Lock: lock}, blockers}
	}
	deadlock := []lockSession{session(8, "tuple", 9), session(9, "tuple", 8)}
	assert.Nil(t, longestQueue(deadlock))

	q := longestQueue(append(deadlock,
		session(1, ""), session(2, "tuple", 1),
		session(3, ""), session(4, "transactionid", 3), session(5, "relation", 4), session(6, "relation", 5)))
	require.NotNil(t, q)
	assert.Equal(t, []int{3, 5, 6}, []int{q.Head.PID, q.First.PID, q.Example.PID}, "the wait for a table comes first, even behind one for a row")
	assert.Equal(t, []int{3, 1}, []int{q.Waiting, q.Behind})
}
