// Package stubtest runs a stub inside a test, on free loopback ports.
package stubtest

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/labkit/harness/freeport"
	"headroom/services/labkit/liveconfig"
	"headroom/services/platform/envconfig"
)

// Stub is a running stub.
type Stub struct {
	URL, Admin string
	// Stop returns once the stub has. The end of the test calls it too.
	Stop func()
}

// Start runs a stub with the given variables, and returns once it answers.
func Start[C any](
	t *testing.T, name string, declare func(*C, envconfig.Declarer), run func(context.Context, *liveconfig.Live[C]) error, environ ...string,
) Stub {
	t.Helper()
	ports, err := freeport.Reserve(2)
	require.NoError(t, err)
	t.Cleanup(ports.Release)
	public, admin := freeport.Addr(ports.Ports[0]), freeport.Addr(ports.Ports[1])
	environ = append(environ, envconfig.Variable(name+".addr")+"="+public, envconfig.Variable(name+".admin.addr")+"="+admin)
	live, err := liveconfig.Load(name, declare, environ)
	require.NoError(t, err)

	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, run(ctx, live)) })
	s := Stub{URL: "http://" + public, Admin: "http://" + admin, Stop: func() { cancel(); running.Wait() }}
	t.Cleanup(s.Stop)
	s.AwaitMetric(t, "go_goroutines")
	return s
}

// Patch changes settings, given as JSON.
func (s Stub) Patch(t *testing.T, patch string) {
	t.Helper()
	status, body := Call(t.Context(), http.MethodPatch, s.Admin+"/settings", patch, nil)
	require.Equal(t, http.StatusOK, status, body)
}

// AwaitMetric waits until the metrics contain text.
func (s Stub) AwaitMetric(t *testing.T, text string) {
	t.Helper()
	require.Eventually(t, func() bool {
		_, body := Call(t.Context(), http.MethodGet, s.Admin+"/metrics", "", nil)
		return strings.Contains(body, text)
	}, 10*time.Second, 5*time.Millisecond, text)
}

// Call makes one request on a connection of its own. If no answer comes, the status is 0 and the
// text is the error.
func Call(ctx context.Context, method, url, body string, header http.Header) (status int, text string) {
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return 0, err.Error()
	}
	request.Header = header
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err.Error()
	}
	return response.StatusCode, strings.TrimSpace(string(answer))
}
