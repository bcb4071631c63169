package liveserver

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"headroom/services/labkit/harness/freeport"
	"headroom/services/labkit/liveconfig"
	"headroom/services/platform/deadline"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
	"headroom/services/platform/httpserver"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func declare(c *Config, d envconfig.Declarer) { c.Declare(d, 0) }

type running struct {
	*Server
	public, admin string
	release       func() // lets the requests to /hold finish
	stop          func() error
}

func start(t *testing.T, environ ...string) running {
	t.Helper()
	ports, err := freeport.Reserve(2)
	require.NoError(t, err)
	t.Cleanup(ports.Release)
	public, admin := freeport.Addr(ports.Ports[0]), freeport.Addr(ports.Ports[1])
	live, err := liveconfig.Load("shop", declare, append([]string{"SHOP_ADDR=" + public, "SHOP_ADMIN_ADDR=" + admin, "SHOP_REQUEST_DEADLINE=1m"}, environ...))
	require.NoError(t, err)
	s, err := New(t.Context(), "shop", *live.Get(), live)
	require.NoError(t, err)
	live.Watch(s.Configure)

	released := make(chan struct{})
	s.Public.GET("/panic", func(*gin.Context) { panic("internal detail") })
	s.Public.Any("/hold", httpserver.Handle(func(c *gin.Context) error {
		if c.Request.Method == http.MethodPost {
			if err := httpserver.ReadJSON(c.Writer, c.Request, new(any)); err != nil {
				return err
			}
		}
		select {
		case <-released:
		case <-c.Request.Context().Done():
		}
		return c.Request.Context().Err()
	}))

	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- s.Run(ctx) }()
	r := running{s, public, admin, sync.OnceFunc(func() { close(released) }), sync.OnceValue(func() error { cancel(); return <-done })}
	t.Cleanup(func() { r.release(); _ = r.stop() })
	until(t, func() bool { return listening(admin) })
	return r
}

func listening(addr string) bool {
	conn, err := net.Dial("tcp", addr)
	return err == nil && conn.Close() == nil
}

func until(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, 10*time.Second, 2*time.Millisecond)
}

func (r running) untilGate(t *testing.T, resource string, inUse, waiting int) {
	t.Helper()
	until(t, func() bool {
		stats := r.Gates.Meter(resource).Stats()
		return stats.InUse == inUse && stats.Waiting == waiting
	})
}

type answer struct {
	status int // 0 if none came
	body   string
}

// call makes one request on a connection of its own. The headers are names and values in turn.
func call(method, target, body string, headers ...string) answer {
	request, err := http.NewRequest(method, "http://"+target, strings.NewReader(body))
	if err != nil {
		return answer{body: err.Error()}
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Close = true
	response, err := (&http.Client{Transport: &http.Transport{}, Timeout: 10 * time.Second}).Do(request)
	if err != nil {
		return answer{body: err.Error()}
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return answer{response.StatusCode, string(text)}
}

func get(target string, headers ...string) answer {
	return call(http.MethodGet, target, "", headers...)
}

func (r running) patch(body string, headers ...string) answer {
	return call(http.MethodPatch, r.admin+"/settings", body, headers...)
}

func later(f func() answer) <-chan answer {
	done := make(chan answer, 1)
	go func() { done <- f() }()
	return done
}

func (r running) hold() <-chan answer { return later(func() answer { return get(r.public + "/hold") }) }

func (a answer) is(t *testing.T, status int, text string) {
	t.Helper()
	assert.Equal(t, status, a.status, a.body)
	assert.Contains(t, a.body, text)
}

func TestFullWorkersShedEvenHealthButNotTheAdminPort(t *testing.T) {
	r := start(t, "SHOP_WORKERS_LIMIT=1", "SHOP_WORKERS_WAIT=5ms")
	held := r.hold()
	r.untilGate(t, "workers", 1, 0)
	get(r.public+"/health").is(t, 503, `"resource":"workers"`)
	get(r.admin+"/metrics").is(t, 200, `headroom_gate_in_use{resource="workers"} 1`)
	r.release()
	(<-held).is(t, 200, "")
	get(r.public+"/health").is(t, 200, `{"status":"ok"}`)
}

func TestTheCallersDeadlineCoversTheWaitAndTheWork(t *testing.T) {
	r := start(t, "SHOP_WORKERS_LIMIT=1", "SHOP_WORKERS_WAIT=1m")
	get(r.public+"/hold", deadline.Header, "soon").is(t, 400, deadline.Header)
	get(r.public+"/hold", deadline.Header, "100").is(t, 504, "deadline")
	r.hold()
	r.untilGate(t, "workers", 1, 0)
	get(r.public+"/health", deadline.Header, "5").is(t, 503, "deadline")
}

func TestTheReadTimeoutEndsASlowClientButNotASlowRequest(t *testing.T) {
	r := start(t, "SHOP_REQUEST_READ_TIMEOUT=200ms")
	held, posted := r.hold(), later(func() answer { return call(http.MethodPost, r.public+"/hold", "{}") })
	r.untilGate(t, "workers", 2, 0)

	slow, err := net.Dial("tcp", r.public)
	require.NoError(t, err)
	defer slow.Close()
	_, err = io.WriteString(slow, "POST /hold HTTP/1.1\r\nHost: shop\r\nContent-Length: 2\r\n\r\n{")
	require.NoError(t, err)
	text, _ := io.ReadAll(slow)
	assert.Contains(t, string(text), "408")

	r.release()
	(<-held).is(t, 200, "")
	(<-posted).is(t, 200, "")
}

func TestAClientBeyondTheConnectionLimitWaitsUntilItIsRaised(t *testing.T) {
	r := start(t, "SHOP_CONNECTIONS_LIMIT=1")
	r.hold()
	r.untilGate(t, "connections", 1, 0)
	waiting := later(func() answer { return get(r.public + "/health") })
	r.untilGate(t, "connections", 1, 1)

	r.patch(`{"workers.limit": 9}`).is(t, 200, "")
	assert.Empty(t, waiting)
	r.patch(`{"connections.limit": 2}`).is(t, 200, "")
	(<-waiting).is(t, 200, "ok")
	r.untilGate(t, "connections", 1, 0)
	assert.LessOrEqual(t, r.Gates.Meter("connections").Stats().Rejections[gate.CallerLeft], int64(1), "only the new limit ended a wait")
}

func TestShutdownStopsAcceptingAndFinishesAcceptedRequests(t *testing.T) {
	r := start(t, "SHOP_WORKERS_LIMIT=1", "SHOP_WORKERS_WAIT=1m")
	first, second := r.hold(), r.hold()
	r.untilGate(t, "workers", 1, 1)
	go func() { _ = r.stop() }()
	until(t, func() bool { return !listening(r.public) })
	r.release()
	(<-first).is(t, 200, "")
	(<-second).is(t, 200, "")
	assert.NoError(t, r.stop())
}

func TestShutdownAnswersARequestOnAConnectionThatWasAlreadyOpen(t *testing.T) {
	r := start(t)
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", r.public)
	require.NoError(t, err)
	defer conn.Close()
	r.untilGate(t, "connections", 1, 0)
	go func() { _ = r.stop() }()
	until(t, func() bool { return !listening(r.public) })
	_, err = io.WriteString(conn, "GET /health HTTP/1.1\r\nHost: shop\r\n\r\n")
	require.NoError(t, err)
	answer, err := io.ReadAll(conn)
	require.NoError(t, err)
	assert.Contains(t, string(answer), "200 OK")
	assert.Contains(t, string(answer), "Connection: close")
}

func TestShutdownGivesUpAtItsTimeout(t *testing.T) {
	r := start(t, "SHOP_SHUTDOWN_TIMEOUT=10ms", "SHOP_CONNECTIONS_LIMIT=1")
	first, second := r.hold(), r.hold()
	r.untilGate(t, "connections", 1, 1)
	r.untilGate(t, "workers", 1, 0)
	assert.ErrorContains(t, r.stop(), "still running")
	assert.Zero(t, (<-first).status)
	assert.Zero(t, (<-second).status)
}

func TestAPanicBecomesAProblemInTheCallersTraceAndFreesItsWorker(t *testing.T) {
	const traceID = "0123456789abcdef0123456789abcdef"
	r := start(t, "SHOP_WORKERS_LIMIT=1")
	a := get(r.public+"/panic", "Traceparent", "00-"+traceID+"-0123456789abcdef-01")
	a.is(t, 500, `"trace_id":"`+traceID)
	assert.NotContains(t, a.body, "internal detail")
	get(r.public+"/ready").is(t, 200, "ok")
	get(r.admin+"/metrics").is(t, 200,
		`http_server_request_duration_seconds_count{error_type="500",http_request_method="GET",http_response_status_code="500",http_route="/panic",url_scheme="http"} 1`)
}
