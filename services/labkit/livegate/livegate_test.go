package livegate

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/metric/noop"

	"headroom/services/platform/gate"
)

func newGate(t *testing.T, c gate.Config) *Gate {
	gates, err := gate.NewRegistry(noop.NewMeterProvider())
	require.NoError(t, err)
	g := New(gates.Add(gate.Spec{Name: "db"}))
	g.Configure(c)
	return g
}

type caller struct {
	release func() // nil unless it was admitted
	err     error
}

// arrive returns once the caller is admitted, rejected or waiting.
func arrive(ctx context.Context, g *Gate) *caller {
	c := &caller{}
	go func() { _, c.release, c.err = g.Acquire(ctx) }()
	synctest.Wait()
	return c
}

var full = &gate.Rejection{Resource: "db", Reason: gate.WaitExceeded}

func TestAResizeDrainsTheOldSlotsAndLosesNoWaiter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, g := t.Context(), newGate(t, gate.Config{Limit: 1, Wait: time.Hour})
		holder, waiter := arrive(ctx, g), arrive(ctx, g)
		g.Configure(gate.Config{Limit: 2})
		arrive(ctx, g)
		arrive(ctx, g)
		assert.Equal(t, 3, g.meter.Stats().InUse)

		holder.release()
		synctest.Wait()
		require.NotNil(t, waiter.release)
		waiter.release()
		assert.Equal(t, full, arrive(ctx, g).err, "an old slot must not become a new one")

		g.Configure(gate.Config{})
		assert.NotNil(t, arrive(ctx, g).release)
		assert.Zero(t, g.meter.Stats().Limit)
	})
}

func TestAChangeToAnythingButTheLimitKeepsTheSlotsAndTheQueue(t *testing.T) {
	for _, reserved := range [][2]float64{{0, 0}, {0, 0.5}, {0.5, 0.5}} {
		synctest.Test(t, func(t *testing.T) {
			ctx, g := t.Context(), newGate(t, gate.Config{Limit: 2, Wait: time.Hour, Reserved: reserved[0]})
			holder := arrive(ctx, g)
			if reserved[0] == 0 {
				arrive(ctx, g)
			}
			waiter := arrive(ctx, g)

			g.Configure(gate.Config{Limit: 2, QueueLimit: 5, Reserved: reserved[1]})
			assert.Equal(t, full, arrive(ctx, g).err, reserved)
			holder.release()
			synctest.Wait()
			assert.NotNil(t, waiter.release, reserved)
		})
	}
}
