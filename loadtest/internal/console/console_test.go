package console_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/catalog"
	"headroom/loadtest/internal/console"
	"headroom/loadtest/internal/mystery"
	"headroom/loadtest/internal/stack"
	"headroom/loadtest/internal/stack/stacktest"
	"headroom/services/labkit/harness/freeport"
	"headroom/services/labkit/harness/procgroup"
)

func TestMain(m *testing.M) { os.Exit(stacktest.Main(m)) }

const patience, tick = 90 * time.Second, 50 * time.Millisecond

// A room is the real lab attach, on a real stack, with a working directory of its own.
type room struct {
	*stack.Running
	t         *testing.T
	url, home string
	env       []string
	child     *procgroup.Child
}

// openRoom gives env to lab and to the services.
func openRoom(t *testing.T, env ...string) *room {
	r := &room{Running: stacktest.Start(t, nil, env...), t: t, home: t.TempDir()}
	port, err := freeport.Reserve(1)
	require.NoError(t, err)
	t.Cleanup(port.Release)
	r.url = "http://" + freeport.Addr(port.Ports[0])
	described, err := json.Marshal(stack.Stack{Database: r.Database, Services: r.Services, Lab: r.url, Links: []stack.Link{{Name: "Grafana", URL: r.url}}})
	require.NoError(t, err)
	r.env = append([]string{"HEADROOM_STACK=" + string(described)}, env...)
	r.attach()
	return r
}

func (r *room) command(args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(stacktest.Programs(r.t), "lab"), args...)
	cmd.Dir, cmd.Env = r.home, append(os.Environ(), r.env...)
	return cmd
}

func (r *room) attach(flags ...string) {
	group, err := procgroup.New()
	require.NoError(r.t, err)
	child, err := group.Spawn("lab", r.command(append([]string{"attach", "--listen", strings.TrimPrefix(r.url, "http://")}, flags...)...), nil)
	require.NoError(r.t, err)
	r.child = child
	r.t.Cleanup(func() {
		assert.NoError(r.t, child.Stop(syscall.SIGTERM, patience))
		assert.NoError(r.t, group.Close())
	})
	require.Eventually(r.t, func() bool { status, _ := r.send("GET /api/state", ""); return status == http.StatusOK }, patience, tick)
}

func (r *room) lab(wantCode int, args ...string) string {
	r.t.Helper()
	cmd := r.command(args...)
	output, _ := cmd.CombinedOutput()
	require.Equal(r.t, wantCode, cmd.ProcessState.ExitCode(), "%v: %s", args, output)
	return string(output)
}

// send takes a route such as "GET /", a body, and headers as "Name: value".
func (r *room) send(route, body string, headers ...string) (status int, answer string) {
	method, path, _ := strings.Cut(route, " ")
	request, _ := http.NewRequest(method, r.url+path, strings.NewReader(body))
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func (r *room) expect(want int, route, body string, headers ...string) string {
	r.t.Helper()
	status, answer := r.send(route, body, headers...)
	assert.Equal(r.t, want, status, "%s %s %v: %s", route, body, headers, answer)
	return answer
}

func (r *room) settings() map[string]string {
	values, err := r.Settings(r.t.Context())
	require.NoError(r.t, err)
	return values
}

const slowPayment = `{"payment.latency":"1s"}`

func TestAnotherSiteAndBadInputChangeNothing(t *testing.T) {
	r := openRoom(t)
	r.expect(http.StatusForbidden, "PATCH /api/settings", slowPayment, "Origin: http://elsewhere.test")
	r.expect(http.StatusForbidden, "POST /api/reset", "", "Sec-Fetch-Site: same-site")
	r.expect(http.StatusForbidden, "PATCH /api/settings", slowPayment, "Host: rebound.test")
	r.expect(http.StatusForbidden, "GET /api/state", "", "Host: rebound.test")

	assert.Contains(t, r.expect(http.StatusUnprocessableEntity, "PATCH /api/settings", `{"payment.latency":"1s","order.pool.sise":"3"}`), "order.pool.size")
	r.expect(http.StatusUnprocessableEntity, "PATCH /api/settings", `{"order.payment.url":"http://127.0.0.1:1"}`)
	for _, load := range []string{fmt.Sprintf(`{"reads":%d}`, console.MostRate+1), `{"reads":-1}`, `{"logins":1}`} {
		assert.Contains(t, r.expect(http.StatusUnprocessableEntity, "PUT /api/load", load), "from 0 to 200")
	}
	r.expect(http.StatusNotFound, "POST /api/labs/..%2flab.yaml", `{"prediction":0}`)
	r.expect(http.StatusUnprocessableEntity, "POST /api/labs/tx-scope", `{}`)
	r.expect(http.StatusUnprocessableEntity, "POST /api/mystery", `{"seed":-1}`)

	assert.Equal(t, catalog.Defaults(), r.settings())
	assert.Contains(t, r.expect(http.StatusOK, "GET /api/state", ""), `"kind":""`)
}

func TestWithATokenOnlyItsHolderChangesAnything(t *testing.T) {
	r := openRoom(t, "HEADROOM_CONSOLE_TOKEN=sesame")
	assert.Contains(t, r.expect(http.StatusOK, "GET /api/state", ""), `"locked":true`)
	r.expect(http.StatusUnauthorized, "GET /api/state", "", "Host: lab")
	r.expect(http.StatusForbidden, "GET /api/state", "", "Host: laptop.test")
	r.expect(http.StatusUnauthorized, "PATCH /api/settings", slowPayment)
	r.expect(http.StatusUnauthorized, "PATCH /api/settings", slowPayment, "Authorization: Bearer wrong")
	assert.Equal(t, catalog.Defaults(), r.settings())

	r.expect(http.StatusOK, "PATCH /api/settings", slowPayment, "Authorization: Bearer sesame", "Host: laptop.test")
	assert.Equal(t, "1s", r.settings()["payment.latency"])
}

func TestResetAndTheEndOfAMysteryReturnToTheSettingsFromStartUp(t *testing.T) {
	r := openRoom(t, "ORDER_POOL_SIZE=16", "ORDER_PAYMENT_PERMITS=20")
	started := r.settings()
	require.Equal(t, "16", started["order.pool.size"])

	const change = `{"order.pool.size":"32","payment.latency":"1s"}`
	r.expect(http.StatusOK, "PATCH /api/settings", change)
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		_, state := r.send("GET /api/state", "")
		assert.Contains(c, state, `"started":{"order.payment.permits":"20","order.pool.size":"16"}`)
	}, patience, tick)
	assert.Contains(t, r.lab(0, "reset"), "order.pool.size: 32 -> 16")
	assert.Equal(t, started, r.settings())

	r.expect(http.StatusOK, "PATCH /api/settings", change)
	r.expect(http.StatusOK, "POST /api/reset", "")
	assert.Equal(t, started, r.settings())

	r.expect(http.StatusOK, "POST /api/mystery", `{"seed":1}`)
	r.expect(http.StatusOK, "POST /api/mystery/end", "")
	assert.Equal(t, started, r.settings())
}

func TestAMysteryKeepsItsSecretsUntilItIsAnswered(t *testing.T) {
	r := openRoom(t)
	r.lab(2, "mystery", "check")
	assert.Contains(t, r.lab(0, "mystery", "--seed", "1"), "Every page is slow")

	state := r.expect(http.StatusOK, "GET /api/state", "")
	assert.Contains(t, state, `"settings":null`)
	assert.NotContains(t, state, "call_in_transaction")
	r.expect(http.StatusConflict, "GET /api/diagnosis", "")
	r.expect(http.StatusConflict, "PUT /api/load", `{"reads":1}`)
	for _, args := range [][]string{{"diagnose"}, {"set"}, {"set", "order.pool.size=9"}, {"mystery", "check"}} {
		assert.Contains(t, r.lab(2, args...), "give your answer first")
	}
	assert.Contains(t, r.lab(2, "mystery", "answer", "database", "pool_too_small"), "is not a resource")

	assert.Contains(t, r.lab(1, "mystery", "answer", "db", "pool_too_small"), "order.checkout.mode=one_tx")
	r.lab(0, "set", "payment.latency=1ms")
	assert.Contains(t, r.lab(2, "mystery", "check"), "outside world")
	r.lab(0, "reset")
	assert.Equal(t, catalog.Defaults(), r.settings())
	assert.Contains(t, r.expect(http.StatusOK, "GET /api/state", ""), `"mystery":null`)
}

func TestUnderLoadEveryKindOfMysteryIsDiagnosedAndCanBeMended(t *testing.T) {
	r := openRoom(t)
	for seed := range uint64(mystery.Kinds()) {
		incident := mystery.Draw(seed)
		r.lab(0, "mystery", "--seed", fmt.Sprint(seed))
		require.Eventually(t, func() bool {
			var state struct {
				Traffic struct{ Offered, Goodput, Shed, Failed float64 }
			}
			_, answer := r.send("GET /api/state", "")
			return json.Unmarshal([]byte(answer), &state) == nil && state.Traffic.Shed+state.Traffic.Failed > state.Traffic.Offered/8 && state.Traffic.Goodput < incident.Target
		}, patience, tick, "seed %d did no harm", seed)

		var answered mystery.View
		require.NoError(t, json.Unmarshal([]byte(r.lab(0, "mystery", "answer", incident.Resource, incident.Cause.Name, "--json")), &answered))
		t.Log(seed, answered.Diagnosis.Evidence)
		assert.Equal(t, []any{&incident.Resource, incident.Cause.Name}, []any{answered.Diagnosis.Resource, answered.Diagnosis.Cause}, "seed %d", seed)
		if incident.Misleading {
			assert.Contains(t, r.lab(1, "mystery", "check"), "Not yet")
		}

		require.NoError(t, r.Patch(t.Context(), incident.Mend))
		// A backlog may outlast the first check, as it would for a learner.
		require.Eventually(t, func() bool {
			_, answer := r.send("POST /api/mystery/check", "")
			t.Log(seed, answer)
			return strings.Contains(answer, `"mended":true`)
		}, patience, tick, "seed %d", seed)
	}
}
