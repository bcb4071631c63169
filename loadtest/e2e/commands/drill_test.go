package commands

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The findings themselves are tested in e2e/drill.

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// drillArguments writes a drill of one request to service, with a secret in its query and in a header.
func drillArguments(t *testing.T, service, listen string) []string {
	dir := t.TempDir()
	file := filepath.Join(dir, "drill.yaml")
	require.NoError(t, os.WriteFile(file, fmt.Appendf(nil, `schema: 1
name: shop
dependencies:
  - {name: payment, listen: %q, reply: {status: 200}}
requests:
  - {name: buy, url: "%s/buy?token=hunter2%%2Fquery", rate: 20, headers: {Authorization: "Bearer ${SHOP_TOKEN}"}}
`, listen, service), 0o600))
	return []string{"drill", file, "--json", "--out", dir}
}

const shopToken = `SHOP_TOKEN=hunter2"<header>`

func TestDrillInitNeverOverwrites(t *testing.T) {
	file := filepath.Join(t.TempDir(), "mine.yaml")
	out, code := lab(t, "drill", "--init", file)
	require.Zero(t, code, out)
	require.NoError(t, os.WriteFile(file, []byte("edited"), 0o600))

	out, code = lab(t, "drill", "--init", file)
	assert.Equal(t, 2, code)
	assert.Contains(t, out, "already exists")
	text, _ := os.ReadFile(file)
	assert.Equal(t, "edited", string(text))
}

func TestADrillThatIsSetUpWronglySaysWhyAndKeepsItsSecrets(t *testing.T) {
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, fmt.Sprintf("bad login %q %s", r.Header.Get("Authorization"), r.URL), http.StatusUnauthorized)
	}))
	t.Cleanup(echo.Close)
	for name, c := range map[string]struct{ service, listen, env, want string }{
		"a variable is not set": {echo.URL, freeAddress(t), "SHOP_TOKEN=", "drill.yaml:6: the environment variable SHOP_TOKEN"},
		"the port is taken":     {"http://" + freeAddress(t), echo.Listener.Addr().String(), shopToken, "payment"},
		"the service is down":   {"http://" + freeAddress(t), freeAddress(t), shopToken, "refused"},
		"the service refuses":   {echo.URL, freeAddress(t), shopToken, "401"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var stdout, stderr bytes.Buffer
			cmd := labCommand(t, drillArguments(t, c.service, c.listen)...)
			cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Env, c.env), &stdout, &stderr
			require.Error(t, cmd.Run())
			assert.Equal(t, 2, cmd.ProcessState.ExitCode())
			assert.Empty(t, stdout.String())
			assert.Contains(t, stderr.String(), c.want)
			assert.NotContains(t, stderr.String(), "hunter2")
		})
	}
}

func TestInterruptingADrillReleasesItsHeldCalls(t *testing.T) {
	listen := freeAddress(t)
	var waiting atomic.Int32
	client := &http.Client{Transport: &http.Transport{}} // with no timeout, only the drill can end a call
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		waiting.Add(1)
		defer waiting.Add(-1)
		if response, err := client.Get("http://" + listen); err != nil {
			w.WriteHeader(http.StatusBadGateway)
		} else {
			_, _ = io.Copy(w, response.Body)
			response.Body.Close()
		}
	}))
	defer service.Close()

	var stdout, stderr lockedText
	cmd := labCommand(t, drillArguments(t, service.URL, listen)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Env, shopToken), &stdout, &stderr
	require.NoError(t, cmd.Start())
	defer func() { _ = cmd.Process.Kill() }()
	require.Eventually(t, func() bool { return waiting.Load() >= 1 && strings.Contains(stderr.String(), "hang") }, 2*time.Minute, tick)
	assert.Empty(t, descendants(int32(cmd.Process.Pid)), "a drill needs no other program")

	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	require.Error(t, cmd.Wait())
	assert.Equal(t, 130, cmd.ProcessState.ExitCode(), stderr.String())
	assert.Empty(t, stdout.String())
	assert.Eventually(t, func() bool { return waiting.Load() == 0 }, patience, tick)
}

// lockedText can be read while a program writes it.
type lockedText struct {
	mu   sync.Mutex
	text []byte
}

func (l *lockedText) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text = append(l.text, p...)
	return len(p), nil
}

func (l *lockedText) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return string(l.text)
}
