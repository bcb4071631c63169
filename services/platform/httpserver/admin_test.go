package httpserver

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/platform/envconfig"
)

// adminPort returns a function that gives the status and the body of an answer. Its headers are names and values in turn.
func adminPort(t *testing.T, token string) func(method, url string, headers ...string) string {
	loaded, err := envconfig.Load("shop", declare, []string{"SHOP_ADMIN_TOKEN=" + token})
	require.NoError(t, err)
	metrics := http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
	port := guard(loaded.Config.AdminToken, newAdmin(metrics, loaded))
	return func(method, url string, headers ...string) string {
		request, answer := httptest.NewRequest(method, url, nil), httptest.NewRecorder()
		for i := 0; i < len(headers); i += 2 {
			request.Header.Set(headers[i], headers[i+1])
		}
		port.ServeHTTP(answer, request)
		return fmt.Sprint(answer.Code, " ", answer.Body)
	}
}

func TestATokenGuardsEverythingButMetrics(t *testing.T) {
	ask := adminPort(t, "hunter2")
	assert.Regexp(t, "^200", ask(http.MethodGet, "http://shop:9080/metrics"))
	for _, path := range []string{"/settings", "/settings/schema", "/debug/pprof/"} {
		assert.Regexp(t, "^401 .*Bearer", ask(http.MethodGet, path))
		assert.Regexp(t, "^401 .*wrong", ask(http.MethodGet, path, "Authorization", "Bearer hunter"))
		answer := ask(http.MethodGet, path, "Authorization", "Bearer hunter2")
		assert.Regexp(t, "^200", answer)
		assert.NotContains(t, answer, "hunter2")
	}
}

func TestWithoutATokenWebPagesAreKeptOut(t *testing.T) {
	ask := adminPort(t, "")
	const local = "http://127.0.0.1:9080/debug/pprof/symbol"
	assert.Regexp(t, "^403 .*other sites", ask(http.MethodPost, local, "Origin", "http://site.example"))
	assert.Regexp(t, "^403 .*other sites", ask(http.MethodPost, local, "Sec-Fetch-Site", "cross-site"))
	assert.Regexp(t, "^403 .*loopback", ask(http.MethodGet, "http://site.example:9080/settings"))
	for _, host := range []string{"localhost:9080", "localhost", "[::1]:9080"} {
		assert.Regexp(t, "^200", ask(http.MethodGet, "http://"+host+"/settings"))
	}
}
