package order

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/metric/noop"

	"headroom/services/labkit/liveconfig"
	"headroom/services/order/internal/service"
	"headroom/services/order/internal/sessions"
	"headroom/services/platform/gate"
)

func TestAPatchAppliesToTheCachedSessionsAndKeepsThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		live, err := liveconfig.Load("order", (*Config).Declare, []string{"ORDER_DATABASE_URL=postgres://127.0.0.1/unused"})
		require.NoError(t, err)
		gates, err := gate.NewRegistry(noop.NewMeterProvider())
		require.NoError(t, err)
		loads := 0
		load := func(context.Context, string) (sessions.Session, error) {
			loads++
			return sessions.Session{ExpiresAt: time.Now().Add(time.Hour)}, nil
		}
		cache, err := sessions.NewCache(live.Get().shop.Sessions, load, load)
		require.NoError(t, err)
		v := newVariants(live, gates, nil, &service.Service{Users: cache})

		for _, step := range []struct {
			setting, value string
			loads          int
		}{
			{"sessions.ttl", "1m", 2},
			{"sessions.ttl", "2m", 2},
			{"sessions.mode", "locked", 2},
			{"sessions.ttl", "1s", 4},
			{"sessions.ttl", "1m", 4},
			{"sessions.size", "1", 6},
		} {
			require.NoError(t, live.Patch(map[string]*string{step.setting: &step.value}))
			time.Sleep(10 * time.Second)
			for _, token := range []string{"a", "b"} {
				_, err := v.sessions().Lookup(t.Context(), token)
				require.NoError(t, err)
			}
			assert.Equal(t, step.loads, loads, step)
		}

		before := v.sessions()
		require.NoError(t, live.Patch(map[string]*string{"pool.size": new("3")}))
		assert.Same(t, before, v.sessions(), "another patch keeps the lock")
	})
}
