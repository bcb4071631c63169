package outbound

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"headroom/services/platform/envconfig"
)

func TestAPathGoesBeforeTheBaseURLsQuery(t *testing.T) {
	for _, c := range []struct{ base, path, want string }{
		{"", "/charges", "/charges"},
		{"/v1/", "/charges", "/v1/charges"},
		{"/v1?api-version=2", "/charges", "/v1/charges?api-version=2"},
		{"/v1/?api-version=2#top", "/charges?page=3", "/v1/charges?api-version=2&page=3"},
		{"/a%2Fb?q=%26", "/c%2Fd/e#f", "/a%2Fb/c%2Fd/e%23f?q=%26"},
		{"?", "/charges?page=3", "/charges?page=3"},
		{"", "charges", "/charges"},
	} {
		e, err := newEndpoint(Config{URL: "http://127.0.0.1" + c.base})
		require.NoError(t, err)
		r, err := e.newRequest(t.Context(), t.Context(), Request{Method: http.MethodGet, Path: c.path})
		require.NoError(t, err)
		assert.Equal(t, "http://127.0.0.1"+c.want, r.URL.String())
	}
}

func load(table Table, environ ...string) (*envconfig.Loaded[Configs], error) {
	return envconfig.Load("test", func(c *Configs, d envconfig.Declarer) { *c = table.Declare(d) }, environ)
}

func TestARowGetsItsOwnHeadersAndTransportAndShowsNoKey(t *testing.T) {
	spans := tracetest.NewSpanRecorder()
	otel.SetTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)))
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.Header.Get("X-Key")+" "+r.Header.Get("X-Team"))
	}))
	defer server.Close()
	trusting := func(standard *http.Transport) (http.RoundTripper, error) {
		standard.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig
		return standard, nil
	}
	loaded, err := load(Table{{Name: "model", URL: server.URL, Transport: trusting}, {Name: "other", URL: server.URL}},
		"TEST_MODEL_HEADERS=x-key: hush:1 | X-Team: a", "TEST_MODEL_URL="+server.URL+"?code=hush", "TEST_MODEL_TIMEOUT=1m", "TEST_OTHER_TIMEOUT=1m")
	require.NoError(t, err)
	clients, err := NewClients(*loaded.Config, newGates(t))
	require.NoError(t, err)

	response, err := clients.Of("model").Get(t.Context(), "/", http.Header{"x-team": {"b"}})
	require.NoError(t, err)
	assert.Equal(t, "hush:1 b", string(response.Body))
	_, err = clients.Of("other").Get(t.Context(), "/", nil)
	assert.ErrorContains(t, err, "certificate")

	require.Len(t, spans.Ended(), 2)
	assert.NotContains(t, fmt.Sprint(loaded.Values(), loaded.Declarations(), tracetest.SpanStubsFromReadOnlySpans(spans.Ended())), "hush")
}

func TestABadHeaderIsNamedButNotQuoted(t *testing.T) {
	for _, text := range []string{"hush", "Bearer hush: 1", "X-Key: hush\x00", "X-Key: hush | X-Team:"} {
		_, err := load(Table{{Name: "model", URL: "http://127.0.0.1"}}, "TEST_MODEL_HEADERS="+text)
		require.ErrorContains(t, err, "TEST_MODEL_HEADERS: header")
		assert.NotContains(t, err.Error(), "hush")
	}
}

func TestTheProxyVariablesFollowGosRules(t *testing.T) {
	t.Setenv("HTTP_PROXY", "http://127.0.0.1:1")
	t.Setenv("HTTPS_PROXY", "http://127.0.0.1:2")
	t.Setenv("NO_PROXY", "near.test")
	for target, want := range map[string]string{
		"http://far.test": "http://127.0.0.1:1", "https://far.test": "http://127.0.0.1:2",
		"http://near.test": "<nil>", "http://127.0.0.1:8083": "<nil>", "http://localhost:8083": "<nil>",
	} {
		proxy, err := newTransport().Proxy(httptest.NewRequest(http.MethodGet, target, nil))
		require.NoError(t, err)
		assert.Equal(t, want, fmt.Sprint(proxy), target)
	}
}
