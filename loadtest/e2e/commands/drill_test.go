package commands

import (
	"bytes"
	"fmt"
	"io"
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

	"headroom/services/labkit/harness/freeport"
)

// The findings themselves are tested in e2e/drill.

// freeAddress stays ours until the test ends, though nothing listens on it.
func freeAddress(t *testing.T) string {
	reserved, err := freeport.Reserve(1)
	require.NoError(t, err)
	t.Cleanup(reserved.Release)
	return freeport.Addr(reserved.Ports[0])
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

func TestADrillFileFromCurlSendsWhatCurlWould(t *testing.T) {
	t.Parallel()
	var got lockedText
	service := serveOn(t, "127.0.0.1:0", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(&got, r.Method, r.URL.Path, r.Header.Get("Authorization"), r.FormValue("password"), r.Header.Get("Sec-Fetch-Mode"))
		w.WriteHeader(http.StatusTeapot)
	})
	file := filepath.Join(t.TempDir(), "drill.yaml")
	cmd := labCommand(t, "drill", "--init", "--curl", "-", file)
	cmd.Stdin = strings.NewReader("curl '" + service + "/buy' -H 'Sec-Fetch-Mode: cors' \\\n -H 'Authorization: Bearer hunter2' --data-raw 'password=hunter2%26b'")
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, string(out))
	assert.Regexp(t, `(?s)DRILL_TOKEN.*DRILL_PASSWORD`, string(out))
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.NotContains(t, string(out)+string(text), "hunter2")

	require.NoError(t, os.WriteFile(file, bytes.ReplaceAll(text, []byte("127.0.0.1:9100"), []byte(freeAddress(t))), 0o600))
	cmd = labCommand(t, "drill", file, "--out", t.TempDir())
	cmd.Env = append(cmd.Env, "DRILL_TOKEN=hunter2", "DRILL_PASSWORD=hunter2&b")
	out, _ = cmd.CombinedOutput()
	assert.Contains(t, got.String(), "POST /buy Bearer hunter2 hunter2&b \n", string(out))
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
