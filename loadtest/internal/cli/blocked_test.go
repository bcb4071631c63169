package cli_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/blocked"
	"headroom/loadtest/internal/cli"
)

func TestBlockedReadsAnAddressOrAFile(t *testing.T) {
	t.Setenv("PPROF_TOKEN", "secret")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer secret", r.Header.Get("Authorization"))
		pprof.Trace(w, r)
	}))
	defer server.Close()
	var out, errs strings.Builder
	require.Zero(t, cli.Main(t.Context(), []string{"blocked", server.Listener.Addr().String(), "--seconds=0.05"}, &out, &errs), errs.String())
	assert.Contains(t, out.String(), "Waits of 10ms or more")
	t.Log(out.String())

	data, err := blocked.Fetch(t.Context(), server.URL, 0.05, "secret")
	require.NoError(t, err)
	name := filepath.Join(t.TempDir(), "a trace.out")
	require.NoError(t, os.WriteFile(name, data, 0o600))
	out.Reset()
	require.Zero(t, cli.Main(t.Context(), []string{"blocked", name, "--json"}, &out, &errs), errs.String())
	var report blocked.Report
	require.NoError(t, json.Unmarshal([]byte(out.String()), &report))
	assert.Positive(t, report.Count(blocked.Network))
}

// Go reads the proxy variables once, so the test runs again in a process that starts with one.
func TestBlockedIgnoresTheShellsProxy(t *testing.T) {
	if address := os.Getenv("BLOCKED_TEST_ADDRESS"); address != "" {
		_, err := blocked.Fetch(t.Context(), address, 0.05, "")
		require.NoError(t, err)
		return
	}
	server := httptest.NewServer(http.HandlerFunc(pprof.Trace))
	defer server.Close()
	proxy := httptest.NewServer(http.NotFoundHandler())
	defer proxy.Close()
	// Go exempts "localhost" from a proxy only in lower case, so this name stands for another host's.
	address := strings.Replace(server.URL, "127.0.0.1", "LOCALHOST", 1)
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = []string{"HTTP_PROXY=" + proxy.URL, "BLOCKED_TEST_ADDRESS=" + address}
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, string(output))
}

func TestBlockedNamesWhatIsWrongWithItsArguments(t *testing.T) {
	for args, cause := range map[string]string{
		"missing.out":                "is not a file, a URL or host:port",
		"blocked.go":                 "not a Go execution trace",
		"testdata":                   "is a directory",
		"blocked.go --seconds=1":     "is for a URL",
		"blocked.go --threshold=-1s": "cannot be negative",
	} {
		var out, errs strings.Builder
		assert.Equal(t, 2, cli.Main(t.Context(), strings.Fields("blocked "+args), &out, &errs))
		assert.Contains(t, errs.String(), cause)
	}
}
