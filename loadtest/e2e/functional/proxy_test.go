package functional

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/load"
	"headroom/loadtest/internal/shop"
	"headroom/loadtest/internal/stack"
	"headroom/services/labkit/harness/freeport"
	"headroom/services/labkit/harness/procgroup"
)

// behindNginx runs nginx with compose's configuration, moved to this machine's ports and a folder of its
// own. Order is listed twice, as its name is with two replicas, so that nginx has somewhere to resend to.
func behindNginx(t *testing.T, orderURL, readTimeout string) shop.Client {
	program, err := load.FindNginx()
	require.NoError(t, err)
	ports, err := freeport.Reserve(2)
	require.NoError(t, err)
	defer ports.Release()
	dir, addr := t.TempDir(), freeport.Addr(ports.Ports[0])

	original, err := os.ReadFile("../../../deploy/nginx/nginx.conf")
	require.NoError(t, err)
	config := string(original)
	for _, change := range [][2]string{
		{"/tmp/", dir + "/"},
		{"listen 8080", "listen " + addr},
		{"127.0.0.1:9080", freeport.Addr(ports.Ports[1])},
		{"order:8080", "replicas"},
		{"proxy_read_timeout 11m", "proxy_read_timeout " + readTimeout},
	} {
		require.Contains(t, config, change[0])
		config = strings.ReplaceAll(config, change[0], change[1])
	}
	config += "daemon off; master_process off;\n"
	if os.Geteuid() == 0 {
		config += "user daemon daemon;\n" // or it looks for an account that this system may lack
	}
	replicas := fmt.Appendf(nil, "upstream replicas { server %[1]s max_fails=0; server %[1]s max_fails=0; }", strings.TrimPrefix(orderURL, "http://"))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "resolver.conf"), replicas, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(config), 0o600))

	group, err := procgroup.New()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, group.Close()) })
	nginx, err := group.Spawn("nginx", exec.Command(program, "-p", dir, "-c", "nginx.conf", "-e", "stderr"), nil)
	require.NoError(t, err)
	require.NoError(t, stack.AwaitListening(t.Context(), nginx, addr))
	return shop.Client{OrderURL: "http://" + addr, Timeout: 2 * patience, Validate: conforms}
}

type typedProblem struct{ Type, Detail string }

func assertOutcomeUnknown(t *testing.T, status int, r shop.Response) {
	t.Helper()
	p := decode[typedProblem](fixture{t: t}, status, r)
	assert.Equal(t, "urn:headroom:problem:outcome-unknown", p.Type)
	assert.Regexp(t, "outcome is unknown.*same Idempotency-Key", p.Detail)
}

func TestAKillBehindNginxIsAnUnknownOutcomeAndTheRepeatChargesNothing(t *testing.T) {
	t.Parallel()
	s := openShop(t, nil)
	checkout := behindNginx(t, s.Services["order"].URL, "11m").Checkout(some(1, s.newSKU())).WithToken(s.alice).WithKey("once")

	var replies <-chan shop.Response
	release := chargedUnanswered(s, "", func() { replies = s.start(checkout) })
	s.kill("order")
	assertOutcomeUnknown(t, http.StatusBadGateway, <-replies)
	release()
	s.restart("order")

	pending := s.order(http.StatusAccepted, checkout)
	s.reconcile()
	assert.Equal(t, pending.ID, s.order(http.StatusCreated, checkout).ID)
	assert.Equal(t, 1, s.allCharges())
}

func TestNginxNeverResendsACheckout(t *testing.T) {
	t.Parallel()
	for status, c := range map[int]struct {
		readTimeout string
		fail        func(*http.Request)
	}{
		http.StatusBadGateway:     {"11m", func(*http.Request) { panic(http.ErrAbortHandler) }},
		http.StatusGatewayTimeout: {"200ms", func(r *http.Request) { <-r.Context().Done() }},
	} {
		var calls atomic.Int64
		order := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			calls.Add(1)
			_, _ = io.Copy(io.Discard, r.Body) // only then is a hang-up noticed
			c.fail(r)
		}))
		assertOutcomeUnknown(t, status, behindNginx(t, order.URL, c.readTimeout).Checkout(some(1, "SKU-1")).WithKey("once").Send(t.Context()))
		fixture{t: t}.until("the call has arrived", func() bool { return calls.Load() > 0 })
		order.Close()
		assert.EqualValues(t, 1, calls.Load(), "status %d", status)
	}
}

func TestNginxsOtherProblemsAreNotUnknownOutcomes(t *testing.T) {
	t.Parallel()
	order := httptest.NewServer(http.NotFoundHandler())
	defer order.Close()
	tooLarge := behindNginx(t, order.URL, "11m").Checkout(some(1, strings.Repeat("x", 17<<10))).Send(t.Context())
	assert.Equal(t, "about:blank", decode[typedProblem](fixture{t: t}, http.StatusRequestEntityTooLarge, tooLarge).Type)
}
