package gate_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/metric/noop"
	"go.uber.org/goleak"

	"headroom/services/platform/gate"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var db = gate.Spec{Name: "db", Kind: gate.Pool}

func newGate(t require.TestingT, c gate.Config) (*gate.Gate, *gate.Meter) {
	gates, err := gate.NewRegistry(noop.NewMeterProvider())
	require.NoError(t, err)
	meter := gates.Add(db)
	return gate.New(meter, c), meter
}

type caller struct {
	leave   context.CancelFunc
	release func() // nil unless it was admitted
	err     error
}

// arrive returns once the caller is admitted, rejected or waiting.
func arrive(g *gate.Gate) *caller {
	ctx, leave := context.WithCancel(context.Background())
	c := &caller{leave: leave}
	go func() { _, c.release, c.err = g.Acquire(ctx) }()
	synctest.Wait()
	return c
}

func rejection(reason gate.Reason) error { return &gate.Rejection{Resource: "db", Reason: reason} }

func TestAWaitEndsAtItsOwnLimitOrTheDeadline(t *testing.T) {
	for name, c := range map[string]struct {
		wait, minWait, deadline, took time.Duration
		reason                        gate.Reason
	}{
		"wait":     {wait: time.Second, deadline: time.Hour, took: time.Second, reason: gate.WaitExceeded},
		"min wait": {wait: time.Second, minWait: time.Minute, deadline: time.Hour, took: time.Minute, reason: gate.WaitExceeded},
		"deadline": {wait: time.Hour, deadline: time.Second, took: time.Second, reason: gate.Deadline},
		"no wait":  {deadline: time.Hour, reason: gate.WaitExceeded},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g, meter := newGate(t, gate.Config{Limit: 1, Wait: c.wait})
				arrive(g)
				ctx, cancel := context.WithTimeout(t.Context(), c.deadline)
				defer cancel()
				start := time.Now()
				_, _, err := g.AcquireWith(ctx, gate.Priority{MinWait: c.minWait})
				assert.Equal(t, rejection(c.reason), err)
				assert.Equal(t, c.took, time.Since(start))
				assert.Equal(t, map[gate.Reason]int64{c.reason: 1}, meter.Stats().Rejections)
				assert.Zero(t, meter.Stats().Waiting)
				assert.Equal(t, c.took > 0, meter.Stats().PeakWaiting > 0, "only a caller who waited was ever a waiter")
			})
		})
	}
}

func TestACallerWhoHasLeftGetsNoSlotEvenIfOneIsFree(t *testing.T) {
	g, meter := newGate(t, gate.Config{})
	ctx, leave := context.WithCancel(t.Context())
	leave()
	_, _, err := g.Acquire(ctx)
	assert.ErrorIs(t, err, context.Canceled)
	assert.Zero(t, meter.Stats().PeakInUse)
}
