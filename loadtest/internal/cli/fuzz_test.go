package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/catalog"
)

func FuzzAnArgumentSetsOneLiveSetting(f *testing.F) {
	for _, seed := range []string{"order.pool.size=20", " payment.latency = 1.5s\r", "order.pool.size", "order.pool.size==1", "order.addr=:1", "="} {
		f.Add(seed)
	}
	defaults := catalog.Defaults()
	f.Fuzz(func(t *testing.T, pair string) {
		values, err := parseSettings([]string{pair})
		if err != nil {
			require.Empty(t, values)
			return
		}
		require.Len(t, values, 1)
		for name, value := range values {
			require.Contains(t, defaults, name)
			require.Equal(t, strings.Join(strings.Fields(pair), ""), strings.Join(strings.Fields(name+"="+value), ""))
		}
	})
}
