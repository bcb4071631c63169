package auth

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/metric/noop"

	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
)

// Each log-in that waits holds a connection, and the container has room for few of them.
func TestAFloodOfLogInsLeavesFewWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gates, err := gate.NewRegistry(noop.NewMeterProvider())
		require.NoError(t, err)
		config, meter := envconfig.Defaults((*Config).Declare).cpu, gates.Add(cpuGate)
		config.Limit = 2
		cpu := gate.New(meter, config)
		ctx, leave := context.WithCancel(t.Context())
		var logIns sync.WaitGroup
		for range 1000 {
			logIns.Go(func() { _, _, _ = cpu.Acquire(ctx) })
		}
		synctest.Wait()
		assert.Equal(t, 64, meter.Stats().Waiting)
		leave()
		logIns.Wait()
	})
}
