package httpserver

import (
	"crypto/subtle"
	"encoding/json"
	"net/http"
	"net/http/pprof"

	"headroom/services/platform/envconfig"
	"headroom/services/platform/problem"
)

// Settings is the admin port's view of a service's settings.
type Settings interface {
	Declarations() []envconfig.Declaration
	Values() map[string]any
}

// JSON adapts an admin handler whose answer is a JSON value or a problem.
func JSON(status int, handler func(http.ResponseWriter, *http.Request) (any, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := handler(w, r)
		if err != nil {
			problem.Write(w, r, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body) // fails only if the client has left
	})
}

func newAdmin(metrics http.Handler, settings Settings) *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", metrics)
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	if settings == nil {
		return mux
	}
	mux.Handle("GET /settings/schema", JSON(http.StatusOK, func(http.ResponseWriter, *http.Request) (any, error) {
		return settings.Declarations(), nil
	}))
	mux.Handle("GET /settings", JSON(http.StatusOK, func(http.ResponseWriter, *http.Request) (any, error) {
		return settings.Values(), nil
	}))
	return mux
}

// guard keeps others off the admin port. Without a token the port is on loopback, where the danger
// is a web page: the origin check stops its direct requests, and the Host check stops DNS rebinding.
func guard(token string, next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	check := func(r *http.Request) error {
		switch {
		case origins.Check(r) != nil:
			return problem.New(http.StatusForbidden, "the admin port takes no requests from other sites")
		case token == "" && !IsLoopback(r.Host):
			return problem.New(http.StatusForbidden, "without a token the admin port answers only to a loopback Host")
		case token == "" || r.URL.Path == "/metrics":
			return nil
		}
		given, err := BearerToken(r)
		if err == nil && subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1 {
			return problem.New(http.StatusUnauthorized, "the admin token is wrong")
		}
		return err
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := check(r); err != nil {
			problem.Write(w, r, err)
			return
		}
		next.ServeHTTP(w, r)
	})
}
