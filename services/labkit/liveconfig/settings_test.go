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

func TestUnsetEmptyAndForeignVariablesLeaveTheDefaults(t *testing.T) {
	live := load(t, "SHOP_POOL_SIZE=", "SHOP_RATE= \r", "SHOP_SERVICE_HOST=elsewhere", "OTHER_POOL_SIZE=1")
	assert.Equal(t, defaults, *live.Get())
}

func TestStraySpacesAndCarriageReturnsAreIgnored(t *testing.T) {
	live := load(t, "SHOP_POOL_SIZE= 7\r", "SHOP_POOL_WAIT=2s ", "SHOP_RATE=\t1", "SHOP_ENABLED=false\r", "SHOP_MODE=one\r", "SHOP_SECRET=a=b c\r")
	assert.Equal(t, config{size: 7, rate: 1, wait: 2 * time.Second, mode: "one", secret: "a=b c"}, *live.Get())
}

func TestEveryBadVariableIsNamed(t *testing.T) {
	_, err := liveconfig.Load("shop", (*config).declare, []string{"SHOP_POOL_SZIE=3", "SHOP_RATE=2"})
	assert.ErrorContains(t, err, `"SHOP_POOL_SZIE" is not a setting's variable; did you mean SHOP_POOL_SIZE?`)
	assert.ErrorContains(t, err, `SHOP_RATE: "2" is not a number from 0 to 1`)
}

// Compose removes a BOM, spaces and quotes from .env. Other ways to pass such a file on keep them.
func TestALineOfAnEnvFileIsNeverIgnoredForHowItIsWritten(t *testing.T) {
	for line, want := range map[string]string{
		"shop.pool.size=7":       `"shop.pool.size" is not a setting's variable; did you mean SHOP_POOL_SIZE?`,
		"shop_pool_size=7":       "did you mean SHOP_POOL_SIZE?",
		"\ufeffSHOP_POOL_SIZE=7": `"\ufeffSHOP_POOL_SIZE" is not`,
		"SHOP_POOL_SIZE = 7":     `"SHOP_POOL_SIZE " is not`,
		`SHOP_POOL_SIZE="7"`:     `SHOP_POOL_SIZE: "\"7\"" is not a whole number`,
		"SHOP_RATE=0,5":          `SHOP_RATE: "0,5" is not a number`,
	} {
		_, err := liveconfig.Load("shop", (*config).declare, []string{line})
		assert.ErrorContains(t, err, want)
	}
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
	assert.Equal(t, map[string]any{"pool.size": 32, "pool.wait": "1s", "rate": 0.5, "enabled": true, "mode": "split"}, live.Values())
}
