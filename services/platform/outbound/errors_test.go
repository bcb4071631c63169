package outbound

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/platform/gate"
)

func TestNoErrorHoldsAPartOfTheURLsSecret(t *testing.T) {
	for _, secret := range []string{"xxx@yyy%zzz", "xxx/yyy", "123/yyy", "xxx@yyy/zzz", "xxx@yyy?zzz", "xxx@yyy#zzz"} {
		err := checkURL("http://user:" + secret + "@127.0.0.1:8081")
		require.Error(t, err, secret)
		assert.NotRegexp(t, "xxx|yyy|zzz", err.Error())
	}
	withDependency(t, Config{}, func(t *testing.T, d *dependency) {
		var err error
		d.endpoint, err = newEndpoint(Config{URL: "http://xxx:yyy%40zzz@127.0.0.1?key=xxx", Headers: "X-Key: yyy"})
		require.NoError(t, err)
		for _, path := range []string{"/drop", "/bad-escape-%"} {
			_, err = d.Get(t.Context(), path, nil)
			require.Error(t, err)
			assert.NotRegexp(t, "xxx|yyy|zzz", err.Error())
		}
	})
}

func TestADependencys503IsCountedAsARejection(t *testing.T) {
	withDependency(t, Config{}, func(t *testing.T, d *dependency) {
		assert.Equal(t, Failed, d.get(t.Context(), "/500"))
		assert.Equal(t, Shed, d.get(t.Context(), "/503"))
		assert.Equal(t, map[gate.Reason]int64{gate.Unavailable: 1}, d.meter.Stats().Rejections)
	})
}
