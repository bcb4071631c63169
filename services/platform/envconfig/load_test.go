package envconfig_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/platform/envconfig"
)

type config struct {
	size          int
	rate          float64
	wait          time.Duration
	enabled       bool
	style, secret string
}

func (c *config) declare(d envconfig.Declarer) {
	d.Under("pool").Int(&c.size, "size", 32, 1, 100, "")
	d.Under("pool").Duration(&c.wait, "wait", time.Second, 0, time.Minute, "")
	d.Float(&c.rate, "rate", 0.5, 0, 1, "")
	d.Bool(&c.enabled, "enabled", true, "")
	d.Choice(&c.style, "style", []string{"split", "one"}, "")
	d.Startup().Text(&c.secret, "secret", "", nil, "")
}

var defaults = config{size: 32, rate: 0.5, wait: time.Second, enabled: true, style: "split"}

func load(t *testing.T, environ ...string) *envconfig.Loaded[config] {
	t.Helper()
	loaded, err := envconfig.Load("shop", (*config).declare, environ)
	require.NoError(t, err)
	return loaded
}

func TestUnsetEmptyAndForeignVariablesLeaveTheDefaults(t *testing.T) {
	loaded := load(t, "SHOP_POOL_SIZE=", "SHOP_RATE= \r", "SHOP_SERVICE_HOST=elsewhere", "OTHER_POOL_SIZE=1")
	assert.Equal(t, defaults, *loaded.Config)
}

func TestStraySpacesAndCarriageReturnsAreIgnored(t *testing.T) {
	loaded := load(t, "SHOP_POOL_SIZE= 7\r", "SHOP_POOL_WAIT=2s ", "SHOP_RATE=\t1", "SHOP_ENABLED=false\r", "SHOP_STYLE=one\r", "SHOP_SECRET=a=b c\r")
	assert.Equal(t, config{size: 7, rate: 1, wait: 2 * time.Second, style: "one", secret: "a=b c"}, *loaded.Config)
}

func TestEveryBadVariableIsNamed(t *testing.T) {
	_, err := envconfig.Load("shop", (*config).declare, []string{"SHOP_POOL_SZIE=3", "SHOP_RATE=2"})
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
		_, err := envconfig.Load("shop", (*config).declare, []string{line})
		assert.ErrorContains(t, err, want)
	}
}

func TestStartupValuesAreNeverShown(t *testing.T) {
	loaded := load(t, "SHOP_SECRET=hunter2")
	shown, err := json.Marshal(loaded.Declarations())
	require.NoError(t, err)
	assert.NotContains(t, string(shown), "hunter2")
	assert.Equal(t, map[string]any{"pool.size": 32, "pool.wait": "1s", "rate": 0.5, "enabled": true, "style": "split"}, loaded.Values())
}
