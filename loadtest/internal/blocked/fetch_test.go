package blocked

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryUsualAddressLeadsToTheTrace(t *testing.T) {
	for address, want := range map[string]string{
		"localhost:6060":                      "http://localhost:6060/debug/pprof/trace?seconds=5",
		":6060":                               "http://localhost:6060/debug/pprof/trace?seconds=5",
		"[::1]:6060/debug/pprof":              "http://[::1]:6060/debug/pprof/trace?seconds=5",
		"https://localhost/app/debug/pprof/":  "https://localhost/app/debug/pprof/trace?seconds=5",
		"localhost:1/debug/pprof/heap":        "http://localhost:1/debug/pprof/trace?seconds=5",
		"localhost:1/own/trace?seconds=0.5":   "http://localhost:1/own/trace?seconds=0.5",
		"localhost:1/pprof/trace?seconds=2.5": "http://localhost:1/pprof/trace?seconds=2.5",
	} {
		u, _, err := traceURL(address, 0)
		require.NoError(t, err)
		assert.Equal(t, want, u.String())
	}
	for _, address := range []string{"", "ftp://localhost", ":1?seconds=x", ":1?seconds=NaN", ":1?seconds=301"} {
		_, _, err := traceURL(address, 0)
		assert.Error(t, err, address)
	}
}

func TestFetchRecordsATraceOrSaysWhyNot(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/debug/pprof/trace", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer right" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		pprof.Trace(w, r)
	})
	mux.HandleFunc("/page/", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>")) })
	mux.Handle("/moved/", http.RedirectHandler("/login", http.StatusFound))
	server := httptest.NewServer(mux)
	defer server.Close()

	data, err := Fetch(t.Context(), server.URL+"?seconds=200", 0.05, "right")
	require.NoError(t, err)
	r, err := Analyze(bytes.NewReader(data), 10*time.Millisecond)
	require.NoError(t, err)
	assert.Positive(t, r.Count(Network))
	assert.NotContains(t, r.Text(100), "pprof.")

	for path, cause := range map[string]string{"": "token", "/none": "not served here", "/page": "not a Go execution trace", "/moved": "redirect"} {
		_, err := Fetch(t.Context(), server.URL+path, 0.05, "wrong")
		assert.ErrorContains(t, err, cause)
	}
}
