package order

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/labkit/liveconfig"
	"headroom/services/platform/envconfig"
)

func TestAJobRunsOnlyWhileItsSettingIsOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		live, err := liveconfig.Load("test", func(on *bool, d envconfig.Declarer) { d.Bool(on, "on", false, "") }, nil)
		require.NoError(t, err)
		var running, starts atomic.Int64
		go while(live, func(on *bool) bool { return *on }, func(ctx context.Context) {
			starts.Add(1)
			running.Add(1)
			<-ctx.Done()
			running.Add(-1)
		})(t.Context())

		for _, step := range []struct {
			on              string
			running, starts int64
		}{{"false", 0, 0}, {"true", 1, 1}, {"true", 1, 1}, {"false", 0, 1}, {"true", 1, 2}} {
			require.NoError(t, live.Patch(map[string]*string{"on": &step.on}))
			synctest.Wait()
			assert.Equal(t, step.running, running.Load(), step)
			assert.Equal(t, step.starts, starts.Load(), step)
		}
	})
}
