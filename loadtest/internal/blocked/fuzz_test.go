package blocked

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Addresses are only parsed here, never fetched.
func FuzzAnAddressLeadsToABoundedTrace(f *testing.F) {
	for _, seed := range []string{":6060", "[::1]:6060/debug/pprof", "https://localhost/app/debug/pprof/heap?seconds=0.5", "localhost?seconds=NaN", "ftp://localhost", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, address string) {
		u, length, err := traceURL(address, 0)
		if err != nil {
			require.Regexp(t, `^(the address|seconds) must be`, err.Error())
			return
		}
		require.Contains(t, []string{"http", "https"}, u.Scheme)
		require.NotEmpty(t, u.Hostname())
		require.True(t, strings.HasSuffix(u.Path, "/trace"), u.Path)
		require.Len(t, u.Query()["seconds"], 1)
		require.True(t, 0 <= length && length <= MaxSeconds*time.Second, length)
	})
}
