package liveserver

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/labkit/liveconfig"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/httpserver"
)

func TestAZeroConfigAdmitsRequests(t *testing.T) {
	s, err := New(t.Context(), "shop", Config{}, nil)
	require.NoError(t, err)
	assert.HTTPSuccess(t, s.Public.ServeHTTP, http.MethodGet, "/health", nil)
}

func TestEverySettingOfHTTPServerReachesIt(t *testing.T) {
	environ := []string{"SHOP_ADMIN_TOKEN=t", "SHOP_REQUEST_DEADLINE=1m"}
	want, err := liveconfig.Load("shop", func(c *httpserver.Config, d envconfig.Declarer) { c.Declare(d, 0) }, environ)
	require.NoError(t, err)
	got, err := liveconfig.Load("shop", declare, environ)
	require.NoError(t, err)
	assert.Equal(t, *want.Get(), got.Get().base())
}
