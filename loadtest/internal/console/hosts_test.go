package console

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"headroom/loadtest/internal/stack"
)

func statusAt(t *testing.T, token, url string) int {
	c := &console{Options: Options{Token: token, Dir: t.TempDir(), Reports: t.TempDir()}, Stack: &stack.Stack{Lab: "http://room.example:8090"}}
	answer := httptest.NewRecorder()
	c.routes().ServeHTTP(answer, httptest.NewRequest(http.MethodGet, url, nil))
	return answer.Code
}

func TestAForeignHostIsRefusedOnEveryRoute(t *testing.T) {
	for _, token := range []string{"", "sesame"} {
		for _, path := range []string{
			"/", "/main.js", "/api/state", "/course/", "/reports", "/reports/", "/reports/drill.html", "/reports/course/",
			"/health", "/targets", "/metrics", "/scratch/order/metrics", "/unknown",
		} {
			assert.Equal(t, http.StatusForbidden, statusAt(t, token, "http://other.example:8090"+path), "%s with token %q", path, token)
		}
	}
}

func TestBeyondLoopbackPrometheusProbesAndNamedHostsAreAnswered(t *testing.T) {
	t.Setenv(hostsVariable, "one.example, Two.example:8090")
	assert.Equal(t, http.StatusOK, statusAt(t, "", "http://localhost:8090/reports/"))
	for _, host := range []string{"lab:8090", "10.1.2.3:8090", "[fd00::1]:8090", "room.example:8090", "one.example", "two.example"} {
		assert.Equal(t, http.StatusOK, statusAt(t, "sesame", "http://"+host+"/health"), host)
		assert.Equal(t, http.StatusUnauthorized, statusAt(t, "sesame", "http://"+host+"/api/state"), host)
		assert.Equal(t, http.StatusForbidden, statusAt(t, "", "http://"+host+"/health"), host)
	}
}
