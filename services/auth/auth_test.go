package auth

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/metric/noop"

	"headroom/services/auth/internal/accounts"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
)

// Each log-in that waits holds a connection, and the container has room for few of them.
func TestAFloodOfLogInsLeavesFewWaitingAndNoOtherConnected(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gates, err := gate.NewRegistry(noop.NewMeterProvider())
		require.NoError(t, err)
		config, meter := envconfig.Defaults((*Config).Declare).cpu, gates.Add(cpuGate)
		config.Limit = 2
		cpu := newCores(meter)
		cpu.Configure(config)
		require.NoError(t, cpu.RefuseIfFull())
		ctx, leave := context.WithCancel(t.Context())
		var logIns sync.WaitGroup
		for range 1000 {
			logIns.Go(func() { _, _, _ = cpu.Acquire(ctx) })
		}
		synctest.Wait()
		assert.Equal(t, 64, meter.Stats().Waiting)

		// The service has no database, so a query would panic.
		w := httptest.NewRecorder()
		c, _ := gin.CreateTestContext(w)
		c.Request = httptest.NewRequest(http.MethodPost, "/api/sessions", strings.NewReader(`{"user":"demo1","password":"wrong"}`))
		handle(routes{&accounts.Service{CPU: cpu}}.logIn)(c)
		assert.Equal(t, http.StatusServiceUnavailable, w.Code)
		assert.Equal(t, "close", w.Header().Get("Connection"))
		assert.EqualValues(t, 1001-2-64, meter.Stats().Rejections[gate.QueueFull])
		leave()
		logIns.Wait()
	})
}
