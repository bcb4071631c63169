package order

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/labkit/liveconfig"
	"headroom/services/platform/envconfig"
)

func TestAJobStartsAgainOnlyWhenItsOwnSettingsChange(t *testing.T) {
	type config struct{ own, other int }
	synctest.Test(t, func(t *testing.T) {
		live, err := liveconfig.Load("test", func(c *config, d envconfig.Declarer) {
			d.Int(&c.own, "own", 0, 0, 9, "")
			d.Int(&c.other, "other", 0, 0, 9, "")
		}, nil)
		require.NoError(t, err)
		var running, starts, given atomic.Int64
		go restartOnChange(live, func(c *config) int { return c.own }, func(ctx context.Context, own int) {
			starts.Add(1)
			given.Store(int64(own))
			assert.EqualValues(t, 1, running.Add(1), "the last run has ended")
			defer running.Add(-1)
			if own != 0 { // a job may also end by itself
				<-ctx.Done()
				time.Sleep(time.Second)
			}
		})(t.Context())

		for _, step := range []struct {
			name, value   string
			starts, given int64
		}{{"other", "1", 1, 0}, {"own", "1", 2, 1}, {"own", "1", 2, 1}, {"other", "2", 2, 1}, {"own", "2", 3, 2}, {"own", "0", 4, 0}} {
			require.NoError(t, live.Patch(map[string]*string{step.name: &step.value}))
			time.Sleep(time.Minute)
			assert.Equal(t, step.starts, starts.Load(), step)
			assert.Equal(t, step.given, given.Load(), step)
		}
	})
}
