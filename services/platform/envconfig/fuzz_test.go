package envconfig_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"headroom/services/platform/envconfig"
)

func FuzzAVariableIsInRangeOrNamed(f *testing.F) {
	names := []string{"pool.size", "pool.wait", "rate", "enabled", "style"}
	for i, seeds := range [][]string{{"7", "101", `"7"`, "1_0"}, {"1.5s", "250", "-1s"}, {"1e-3", "NaN", "0,5"}, {"false", "no"}, {"one", "\xff", " "}} {
		for _, seed := range seeds {
			f.Add(uint8(i), seed)
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		variable := envconfig.Variable("shop." + names[int(which)%len(names)])
		loaded, err := envconfig.Load("shop", (*config).declare, []string{variable + "=" + text})
		padded, paddedErr := envconfig.Load("shop", (*config).declare, []string{variable + "= " + text + " \r"})
		if err != nil {
			require.ErrorContains(t, err, variable+": ")
			require.EqualError(t, paddedErr, err.Error())
			return
		}
		c := *loaded.Config
		require.NoError(t, paddedErr)
		require.Equal(t, c, *padded.Config)
		require.True(t, 1 <= c.size && c.size <= 100 && 0 <= c.wait && c.wait <= time.Minute && 0 <= c.rate && c.rate <= 1, "%+v", c)
		require.Contains(t, []string{"split", "one"}, c.style)
	})
}
