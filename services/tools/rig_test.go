package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/labkit/harness/freeport"
	"headroom/services/labkit/harness/localpg/pgtest"
	"headroom/services/labkit/liveconfig"
	"headroom/services/platform/envconfig"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

type object = map[string]any

// rig is the whole service, with the SDK's client and a CRM that accepts only its latest token.
type rig struct {
	t             *testing.T
	url, database string
	live          *liveconfig.Live[Config]
	session       *mcp.ClientSession
	latestToken   atomic.Int64
	admin         string
	// The CRM works on customer 9 until finish is closed, whether or not its client waits.
	working atomic.Int64
	finish  chan struct{}
}

func start(t *testing.T, environ ...string) *rig {
	ports, err := freeport.Reserve(2)
	require.NoError(t, err)
	t.Cleanup(ports.Release)
	addr := freeport.Addr(ports.Ports[0])
	r := &rig{t: t, url: "http://" + addr + "/mcp", admin: freeport.Addr(ports.Ports[1]), database: pgtest.URL(t), finish: make(chan struct{})}
	remote := httptest.NewServer(http.HandlerFunc(r.serveCRM))
	t.Cleanup(remote.Close)

	environ = append(environ, "TOOLS_ADDR="+addr, "TOOLS_ADMIN_ADDR="+r.admin,
		"TOOLS_DATABASE_URL="+r.database, "TOOLS_CRM_URL="+remote.URL, "TOOLS_POOL_MIN_IDLE=0")
	for _, name := range []string{"request.deadline", "pool.acquire_timeout", "crm.timeout", "database_lookup.deadline", "file_scan.deadline", "crm_lookup.deadline"} {
		environ = append(environ, envconfig.Variable("tools."+name)+"=1m")
	}
	r.live, err = liveconfig.Load("tools", (*Config).Declare, environ)
	require.NoError(t, err)
	ctx, stop := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- Run(ctx, r.live) }()
	t.Cleanup(func() {
		http.DefaultClient.CloseIdleConnections()
		stop()
		assert.NoError(t, <-done)
	})

	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		r.session, err = client.Connect(ctx, &mcp.StreamableClientTransport{Endpoint: r.url}, nil)
		assert.NoError(c, err)
	}, 30*time.Second, 20*time.Millisecond)
	t.Cleanup(func() { assert.NoError(t, r.session.Close()) })
	return r
}

func (r *rig) serveCRM(w http.ResponseWriter, request *http.Request) {
	switch path := request.URL.Path; {
	case path == "/token":
		_ = json.NewEncoder(w).Encode(object{"access_token": fmt.Sprint(r.latestToken.Add(1)), "expires_in": 3600})
	case request.Header.Get("Authorization") != fmt.Sprint("Bearer ", r.latestToken.Load()):
		w.WriteHeader(http.StatusUnauthorized)
	case path == "/customers/7":
		_ = json.NewEncoder(w).Encode(object{"id": 7, "name": "Ada", "tier": "gold"})
	case path == "/customers/9":
		r.working.Add(1)
		<-r.finish
	case path == "/customers/429":
		w.Header().Set("Retry-After", "7")
		w.WriteHeader(http.StatusTooManyRequests)
	case path == "/customers/500":
		w.WriteHeader(http.StatusInternalServerError)
	default:
		w.WriteHeader(http.StatusNotFound)
	}
}

func (r *rig) set(name, value string) {
	require.NoError(r.t, r.live.Patch(map[string]*string{name: &value}))
}

// call returns the text of a tool's result, which is JSON unless the call failed.
func (r *rig) call(tool string, arguments object) string {
	result, err := r.session.CallTool(r.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	require.NoError(r.t, err)
	text := result.Content[0].(*mcp.TextContent).Text
	require.Equal(r.t, !json.Valid([]byte(text)), result.IsError, text)
	return text
}

func (r *rig) post(body string, header http.Header) (status int, answer string) {
	request, err := http.NewRequestWithContext(r.t.Context(), http.MethodPost, r.url, strings.NewReader(body))
	require.NoError(r.t, err)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	maps.Copy(request.Header, header)
	request.Host = header.Get("Host") // if empty, that of the URL
	response, err := http.DefaultClient.Do(request)
	require.NoError(r.t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	require.NoError(r.t, err)
	return response.StatusCode, string(content)
}
