package liveconfig_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/labkit/liveconfig"
	"headroom/services/platform/envconfig"
)

type config struct {
	size         int
	rate         float64
	wait         time.Duration
	enabled      bool
	mode, secret string
}

func (c *config) declare(d envconfig.Declarer) {
	d.Under("pool").Int(&c.size, "size", 32, 1, 100, "")
	d.Under("pool").Duration(&c.wait, "wait", time.Second, 0, time.Minute, "")
	d.Float(&c.rate, "rate", 0.5, 0, 1, "")
	d.Bool(&c.enabled, "enabled", true, "")
	d.Choice(&c.mode, "mode", []string{"split", "one"}, "")
	d.Startup().Text(&c.secret, "secret", "", nil, "")
}

var defaults = config{size: 32, rate: 0.5, wait: time.Second, enabled: true, mode: "split"}

func load(t *testing.T, environ ...string) *liveconfig.Live[config] {
	t.Helper()
	live, err := liveconfig.Load("shop", (*config).declare, environ)
	require.NoError(t, err)
	return live
}

func TestARefusedPatchNamesTheCauseAndChangesNothing(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"pool.size", "0", "pool.size: \"0\" is not a whole number from 1 to 100"},
		{"pool.size", "101", "from 1 to 100"},
		{"pool.size", "1.5", "whole number"},
		{"pool.size", "", "whole number"},
		{"pool.wait", "250", "with a unit"},
		{"pool.wait", "-1s", "from 0s to 1m0s"},
		{"rate", "NaN", "from 0 to 1"},
		{"mode", "two", "one of split, one"},
		{"pool.sise", "3", "did you mean pool.size?"},
		{"secret", "x", "start-up only"},
	} {
		t.Run(c.name+"="+c.text, func(t *testing.T) {
			live, applied := load(t), 0
			live.Watch(func(config) { applied++ })
			assert.ErrorContains(t, live.Patch(map[string]*string{"enabled": new("false"), c.name: &c.text}), c.want)
			assert.Equal(t, defaults, *live.Get())
			assert.Equal(t, true, live.Values()["enabled"])
			assert.Empty(t, live.Changed())
			assert.Equal(t, 1, applied)
		})
	}
}

func TestAPatchArrivesWholeAndLeavesEarlierReadersAlone(t *testing.T) {
	live := load(t)
	before := live.Get()
	var seen []config
	live.Watch(func(c config) { seen = append(seen, c) })
	require.NoError(t, live.Patch(map[string]*string{"pool.size": new("100"), "pool.wait": new("0s"), "mode": new("split")}))

	after := defaults
	after.size, after.wait = 100, 0
	assert.Equal(t, []config{defaults, after}, seen)
	assert.Equal(t, defaults, *before)
	assert.Len(t, live.Changed(), 2, "mode kept its value")
}

func TestNullRestoresTheStartupValueAndNotTheDefault(t *testing.T) {
	live := load(t, "SHOP_POOL_SIZE=7")
	require.NoError(t, live.Patch(map[string]*string{"pool.size": new("9")}))
	require.NoError(t, live.Patch(map[string]*string{"pool.size": nil}))
	assert.Equal(t, 7, live.Get().size)
}

func TestStartupValuesAreNeverShown(t *testing.T) {
	live := load(t, "SHOP_SECRET=hunter2")
	shown, err := json.Marshal([]any{live.Values(), live.Declarations(), live.Patch(map[string]*string{"secret": nil}).Error()})
	require.NoError(t, err)
	assert.NotContains(t, string(shown), "hunter2")
}
