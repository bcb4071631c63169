package toolcall

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/metric/noop"

	"headroom/services/labkit/livegate"
	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
)

const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`

// poster returns a function that posts to an endpoint with no socket. Its tool "slow" takes a second,
// and has one permit and no queue.
func poster(t *testing.T, hosts Hosts) func(ctx context.Context, host, body string, header http.Header) *httptest.ResponseRecorder {
	gates, err := gate.NewRegistry(noop.NewMeterProvider())
	require.NoError(t, err)
	s, err := NewServer(gates, livegate.New(gates.Add(gate.Spec{Name: "shared"})))
	require.NoError(t, err)
	Add(s, &mcp.Tool{Name: "slow"}, func(context.Context, none) (none, error) {
		time.Sleep(time.Second)
		return none{}, nil
	}).Configure(Config{Bulkhead: gate.Config{Limit: 1}, Deadline: time.Hour})
	gin.SetMode(gin.ReleaseMode)
	router := gin.New()
	router.POST("/mcp", s.Handler(hosts))
	return func(ctx context.Context, host, body string, header http.Header) *httptest.ResponseRecorder {
		r, w := httptest.NewRequestWithContext(ctx, http.MethodPost, "/mcp", strings.NewReader(body)), httptest.NewRecorder()
		r.Host, r.Header = host, http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		maps.Copy(r.Header, header)
		router.ServeHTTP(w, r)
		return w
	}
}

func batch(n int, message string) string {
	return "[" + strings.Repeat(message+",", n-1) + message + "]"
}

// nested returns a ping with this many levels in all.
func nested(levels int) string {
	return `{"jsonrpc":"2.0","id":1,"method":"ping","params":{"x":` + strings.Repeat("[", levels-2) + strings.Repeat("]", levels-2) + `}}`
}

// wide returns a ping with this many values in all.
func wide(values int) string {
	return `{"jsonrpc":"2.0","id":1,"method":"ping","params":{"x":` + batch(values-5, "0") + `}}`
}

// errorCodes returns the id and the error code of each answer in a batch. A result has the code 0.
func errorCodes(t *testing.T, w *httptest.ResponseRecorder) (all []string) {
	var answers []struct {
		ID    json.RawMessage
		Error struct{ Code int }
	}
	require.Equal(t, http.StatusOK, w.Code)
	require.NoError(t, json.Unmarshal(w.Body.Bytes(), &answers), "%s", w.Body)
	for _, a := range answers {
		all = append(all, fmt.Sprintf("%s %d", a.ID, a.Error.Code))
	}
	return all
}

func TestTheListAloneDecidesWhichHostsPass(t *testing.T) {
	for hosts, cases := range map[Hosts]map[string]int{
		envconfig.Defaults((*Hosts).Declare): {
			"localhost": 200, "LOCALHOST:1": 200, "127.0.0.1:8082": 200, "[::1]:8082": 200,
			"other.example": 403, "localhost.other.example": 403, "127.0.0.1.other.example": 403, "tools:8082": 403, "": 403,
		},
		"Tools, 192.0.2.7,2001:db8::1": {
			"tools:8082": 200, "tools.": 200, "192.0.2.7": 200, "[2001:db8:0::1]:80": 200, "tools.other.example": 403, "localhost": 403,
		},
	} {
		require.NoError(t, checkHosts(string(hosts)))
		post := poster(t, hosts)
		for _, listensOn := range []net.IP{{127, 0, 0, 1}, {192, 0, 2, 1}} {
			ctx := context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: listensOn})
			for host, status := range cases {
				assert.Equal(t, status, post(ctx, host, ping, nil).Code, "%q on %s", host, listensOn)
			}
		}
	}
	for _, bad := range []string{"", "a,,b", "*", "tools:8082", "http://tools", "a b"} {
		assert.Error(t, checkHosts(bad), bad)
	}
}

func TestMalformedInputGetsAJSONRPCErrorWithItsCode(t *testing.T) {
	post := poster(t, "localhost")
	const call = `{"jsonrpc":"2.0","id":7,`
	for _, c := range []struct {
		body         string
		header       http.Header
		status, code int
		id, cause    string
	}{
		{``, nil, 400, -32700, "null", "one JSON value"},
		{`{"jsonrpc"`, nil, 400, -32700, "null", "unexpected end"},
		{ping + ping, nil, 400, -32700, "null", "after top-level value"},
		{batch(1, ping) + "x", nil, 400, -32700, "null", "after top-level value"},
		{"\"\xff\"", nil, 400, -32700, "null", "UTF-8"},
		{` []`, nil, 400, -32600, "null", "1 to 20 messages"},
		{batch(maxBatch+1, ping), nil, 400, -32600, "null", "1 to 20 messages"},
		{batch(1, ping), http.Header{"Mcp-Protocol-Version": {"2025-06-18"}}, 400, -32600, "null", "no batches"},
		{nested(maxDepth + 1), nil, 400, -32600, "null", "32 levels"},
		{wide(maxValues + 1), nil, 400, -32600, "null", "too many values"},
		{`null`, nil, 400, -32600, "null", "object"},
		{`7`, nil, 400, -32600, "null", "object"},
		{`{"jsonrpc":"1.0","id":"a","method":"ping"}`, nil, 400, -32600, `"a"`, "2.0"},
		{`{"JSONRPC":"2.0","id":7,"method":"ping"}`, nil, 400, -32600, "7", "2.0"},
		{`{"jsonrpc":"2.0","id":7}`, nil, 400, -32600, "7", "method"},
		{`{"jsonrpc":"2.0","id":1.5,"method":"ping"}`, nil, 400, -32600, "null", "whole number"},
		{`{"jsonrpc":"2.0","id":1e30,"method":"ping"}`, nil, 400, -32600, "null", "whole number"},
		{`{"jsonrpc":"2.0","id":null,"method":"ping"}`, nil, 400, -32600, "null", "whole number"},
		{`{"jsonrpc":"2.0","method":"ping"}`, nil, 400, -32600, "null", "missing id"},
		{call + `"error":5}`, nil, 400, -32600, "7", "malformed"},
		{call + `"method":5}`, nil, 400, -32600, "7", "method"},
		{call + `"method":"notifications/initialized"}`, nil, 400, -32600, "7", "unexpected id"},
		{call + `"method":"ping","params":"x"}`, nil, 400, -32600, "7", "params"},
		{call + `"method":"nothing"}`, nil, 400, -32601, "7", `"nothing"`},
		{call + `"method":"tools/call"}`, nil, 400, -32602, "7", "params"},
		{call + `"method":"tools/call","params":null}`, nil, 200, -32602, "7", "params"},
		{call + `"method":"tools/call","params":[]}`, nil, 200, -32602, "7", "params"},
		{call + `"method":"tools/call","params":{"name":"nothing"}}`, nil, 200, -32602, "7", "nothing"},
		{call + `"method":"initialize","params":{"protocolVersion":5}}`, nil, 200, -32602, "7", "protocolVersion"},
		{ping, http.Header{"Mcp-Protocol-Version": {"1999-01-01"}}, 400, -32600, "1", "protocol version"},
		{ping, http.Header{"Accept": {"text/html"}}, 400, -32600, "1", "Accept"},
		{batch(2, ping), http.Header{"Content-Type": {"text/plain"}}, 415, -32600, "1", "Content-Type"},
	} {
		w := post(t.Context(), "localhost", c.body, c.header)
		var got failure
		if !assert.NoError(t, json.Unmarshal(w.Body.Bytes(), &got), "%s: %s", c.body, w.Body) || !assert.NotNil(t, got.Error, c.body) {
			continue
		}
		assert.Equal(t, []any{c.status, "application/json", "2.0", c.id, int64(c.code)},
			[]any{w.Code, w.Header().Get("Content-Type"), got.Version, string(got.ID), got.Error.Code}, "%s: %s", c.body, w.Body)
		assert.Contains(t, got.Error.Message, c.cause, c.body)
	}
}

func TestNoMethodAnswersOddParamsWithoutACode(t *testing.T) {
	post := poster(t, "localhost")
	for method := range strings.FieldsSeq(`initialize ping server/discover tools/list tools/call prompts/list prompts/get resources/list
		resources/templates/list resources/read resources/subscribe resources/unsubscribe logging/setLevel completion/complete
		subscriptions/listen notifications/cancelled notifications/initialized notifications/progress notifications/roots/list_changed`) {
		for _, params := range []string{``, `,"params":null`, `,"params":{}`, `,"params":[1]`, `,"params":{"_meta":1}`} {
			message := `"jsonrpc":"2.0","method":"` + method + `"` + params + `}`
			w := post(t.Context(), "localhost", `[{"id":1,`+message+`,{`+message+`]`, nil)
			require.Len(t, errorCodes(t, w), 1, message)
			assert.Regexp(t, `"result":|"code":-32`, w.Body.String(), message)
		}
	}
}

func TestInputAtTheLimitsIsServed(t *testing.T) {
	post := poster(t, "localhost")
	brackets := `{"jsonrpc":"2.0","id":1.0,"method":"ping","params":{"x":"\"` + strings.Repeat("[", 100) + `"}}`
	for _, body := range []string{nested(maxDepth), wide(maxValues), brackets} {
		assert.JSONEq(t, `{"jsonrpc":"2.0","id":1,"result":{}}`, post(t.Context(), "localhost", body, nil).Body.String())
	}
	assert.Len(t, errorCodes(t, post(t.Context(), "localhost", batch(maxBatch, ping), nil)), maxBatch)
}

func TestEachMessageOfABatchGetsItsOwnAnswer(t *testing.T) {
	post := poster(t, "localhost")
	const notification = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	w := post(t.Context(), "localhost", `[`+notification+`,5,{"jsonrpc":"2.0","id":2,"method":"nothing"},`+ping+`]`, nil)
	assert.Equal(t, []string{"null -32600", "2 -32601", "1 0"}, errorCodes(t, w))

	for _, body := range []string{notification, batch(2, notification)} {
		w = post(t.Context(), "localhost", body, nil)
		assert.Equal(t, http.StatusAccepted, w.Code)
		assert.Empty(t, w.Body.String())
	}
}

func TestABatchRunsOneCallAtATimeUntilItsDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 2500*time.Millisecond)
		defer cancel()
		w := poster(t, "localhost")(ctx, "localhost", batch(4, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"slow"}}`), nil)
		assert.Equal(t, []string{"1 0", "1 0", "1 -32603", "1 -32603"}, errorCodes(t, w))
		assert.NotContains(t, w.Body.String(), shed)
	})
}
