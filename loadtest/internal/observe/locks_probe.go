package observe

import (
	"context"
	"fmt"
	"math"
	"time"

	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/stack"
)

const readLocksEvery = 100 * time.Millisecond

// watchLocks keeps the longest lock queue that it sees until end, and of equal ones the last.
func watchLocks(ctx context.Context, s *stack.Stack, end time.Time) (Finding, error) {
	var longest result.LockQueue
	var longestWait float64
	readings, err := readLocksUntil(ctx, s, end, func(q result.LockQueue) {
		longestWait = max(longestWait, q.LongestWaitMS)
		if q.Waiting >= longest.Waiting {
			longest = q
		}
	})
	evidence := result.Evidence{Title: "Who blocks whom in PostgreSQL", Text: fmt.Sprintf("No lock queue was seen. Readings taken: %d.\n", readings)}
	values := []float64{float64(longest.Waiting), longestWait}
	if readings == 0 {
		evidence.Text = ""
	}
	if longest.Waiting > 0 {
		evidence.Title += fmt.Sprintf(": the longest queue, with statements cut at %d characters", result.StatementLength)
		evidence.Text, evidence.LockQueue = longest.Chain(), &longest
	}
	if err != nil { // a lab may stop PostgreSQL on purpose
		values = []float64{math.NaN(), math.NaN()}
		evidence.Text += "Not all of the window could be read: " + OneLine(err.Error()) + "\n"
	}
	return Finding{Evidence: evidence, Values: values}, context.Cause(ctx)
}

func readLocksUntil(ctx context.Context, s *stack.Stack, end time.Time, see func(result.LockQueue)) (readings int, _ error) {
	ctx, cancel := context.WithTimeout(ctx, max(0, time.Until(end))+connectTime)
	defer cancel()
	conn, err := s.Connect(ctx)
	if err != nil {
		return 0, err
	}
	defer conn.Close(ctx)
	for ticks := time.Tick(readLocksEvery); readings == 0 || time.Now().Before(end); <-ticks {
		q, err := ReadLockQueue(ctx, conn)
		if err != nil {
			return readings, err
		}
		if readings++; q != nil {
			see(*q)
		}
	}
	return readings, nil
}
