package toolcall

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/metric/noop"

	"headroom/services/labkit/livegate"
	"headroom/services/platform/gate"
)

type none struct{}

// rig serves "stuck", which runs until its context ends, "panics" and "quick". Each has one permit.
type rig struct {
	t       *testing.T
	url     string
	gates   *gate.Registry
	shared  *livegate.Gate
	stuck   *Guard
	session *mcp.ClientSession
}

func newRig(t *testing.T) *rig {
	gates, err := gate.NewRegistry(noop.NewMeterProvider())
	require.NoError(t, err)
	r := &rig{t: t, gates: gates, shared: livegate.New(gates.Add(gate.Spec{Name: "shared"}))}
	s, err := NewServer(gates, r.shared)
	require.NoError(t, err)
	add := func(name string, work func(context.Context) error) *Guard {
		g := Add(s, &mcp.Tool{Name: name}, func(ctx context.Context, _ none) (none, error) { return none{}, work(ctx) })
		g.Configure(Config{Bulkhead: gate.Config{Limit: 1}, Deadline: time.Hour})
		return g
	}
	r.stuck = add("stuck", func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() })
	add("panics", func(context.Context) error { panic("a secret") })
	add("quick", func(context.Context) error { return nil })

	gin.SetMode(gin.ReleaseMode)
	router := gin.New()
	router.HandleMethodNotAllowed = true
	router.POST("/mcp", s.Handler("localhost"))
	web := httptest.NewServer(router)
	t.Cleanup(web.Close)
	r.url = web.URL + "/mcp"
	r.session, err = mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: r.url}, nil)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, r.session.Close()) })
	return r
}

func (r *rig) call(name string) ending {
	result, err := r.session.CallTool(r.t.Context(), &mcp.CallToolParams{Name: name})
	require.NoError(r.t, err)
	if !result.IsError {
		return ending{outcome: ok}
	}
	return ending{result.Meta["headroom/outcome"].(string), result.Meta["headroom/resource"].(string), result.Content[0].(*mcp.TextContent).Text}
}

// occupy holds the permit of "stuck" with a plain POST, as an older client would.
func (r *rig) occupy() (leave func()) {
	ctx, leave := context.WithCancel(r.t.Context())
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url,
		strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"stuck"}}`))
	require.NoError(r.t, err)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	go func() {
		if response, err := http.DefaultClient.Do(request); err == nil {
			_ = response.Body.Close()
		}
	}()
	r.awaitInUse("stuck", 1)
	return leave
}

func (r *rig) awaitInUse(name string, n int) {
	require.Eventually(r.t, func() bool { return r.gates.Meter(name).Stats().InUse == n }, time.Minute, time.Millisecond)
}

func TestAFullToolShedsByNameAndLeavesTheOthersAlone(t *testing.T) {
	r := newRig(t)
	defer r.occupy()()
	assert.Equal(t, ending{shed, "stuck", "stuck is full, and no slot came free in time; try again in a second"}, r.call("stuck"))
	assert.Equal(t, ok, r.call("quick").outcome)
	r.awaitInUse("shared", 1)
}

func TestASharedLimitLetsOneToolShedAnother(t *testing.T) {
	r := newRig(t)
	r.shared.Configure(gate.Config{Limit: 1})
	defer r.occupy()()
	end := r.call("quick")
	assert.Equal(t, []string{shed, "shared"}, []string{end.outcome, end.resource})
}

func TestAClientThatLeavesFreesItsPermit(t *testing.T) {
	r := newRig(t)
	leave := r.occupy()
	leave()
	r.awaitInUse("stuck", 0)
}

func TestACallEndsAtItsDeadline(t *testing.T) {
	r := newRig(t)
	r.stuck.Configure(Config{Deadline: 200 * time.Millisecond})
	assert.Equal(t, ending{timedOut, "stuck", "stuck did not finish before its deadline"}, r.call("stuck"))
}

func TestAPanicCostsNeitherTheProcessNorThePermit(t *testing.T) {
	r := newRig(t)
	for range 2 {
		end := r.call("panics")
		assert.Equal(t, failed, end.outcome)
		assert.NotContains(t, end.message, "secret")
	}
}
