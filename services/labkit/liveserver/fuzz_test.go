package liveserver

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"headroom/services/labkit/liveconfig"
)

func FuzzAPatchAppliesWholeOrNotAtAll(f *testing.F) {
	for _, seed := range []string{
		`{"workers.limit":9,"request.deadline":"1.5s","request.ignore_disconnect":true}`, `{"workers.limit":" 9 ","trace.sample_rate":1e-9}`,
		`{"workers.limit":null}`, `{"connections.limit":9,"workers.limit":-1}`, `{"workers.limit":[1]}`, `{"addr":":1"}`, `{"":0}`, `[]`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		patched := func(body string) (status int, values map[string]any) {
			live, err := liveconfig.Load("shop", declare, nil)
			require.NoError(t, err)
			answer := httptest.NewRecorder()
			patchSettings(live).ServeHTTP(answer, httptest.NewRequest(http.MethodPatch, "/settings", strings.NewReader(body)))
			return answer.Code, live.Values()
		}
		status, values := patched(body)
		if status != http.StatusOK {
			require.Contains(t, []int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}, status)
			_, defaults := patched("{}")
			require.Equal(t, defaults, values)
			return
		}
		shown, err := json.Marshal(values)
		require.NoError(t, err)
		status, again := patched(string(shown))
		require.Equal(t, http.StatusOK, status, "what GET shows is a valid patch")
		require.Equal(t, values, again)
	})
}
