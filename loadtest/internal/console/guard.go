package console

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"headroom/services/platform/httpserver"
	"headroom/services/platform/problem"
)

// Token returns the token for a console that listens at addr. On loopback it needs none. Beyond, it is
// HEADROOM_CONSOLE_TOKEN, or a random one that is kept in dir so that its link stays the same.
func Token(dir string, addr net.Addr) (string, error) {
	if token := strings.TrimSpace(os.Getenv("HEADROOM_CONSOLE_TOKEN")); token != "" || addr.(*net.TCPAddr).IP.IsLoopback() {
		return token, nil
	}
	file := filepath.Join(dir, "console.token")
	kept, err := os.ReadFile(file)
	if token := strings.TrimSpace(string(kept)); token != "" || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return token, err
	}
	token := rand.Text()
	return token, errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(file, []byte(token+"\n"), 0o600))
}

func (c *console) hasToken(r *http.Request) bool {
	given, _ := httpserver.BearerToken(r)
	return c.Token != "" && subtle.ConstantTimeCompare([]byte(given), []byte(c.Token)) == 1
}

// guard keeps other sites out. The origin check stops their direct requests, and the policy stops
// them from framing the page. The page's own files are no secret.
func (c *console) guard(next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	check := func(r *http.Request) error {
		local := httpserver.IsLoopback(r.Host)
		switch {
		case origins.Check(r) != nil:
			return problem.New(http.StatusForbidden, "the console takes no requests from other sites")
		case c.Token == "" || c.hasToken(r):
			return nil
		case r.Method == http.MethodGet && (local || !strings.HasPrefix(r.URL.Path, "/api/")):
			return nil
		}
		return problem.New(http.StatusUnauthorized, "This needs the console's token. Paste it into the form on this page. It is in the link that 'docker compose logs lab' shows.")
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'")
		w.Header().Set("Cache-Control", "no-store")
		if err := check(r); err != nil {
			problem.Write(w, r, err)
			return
		}
		next.ServeHTTP(w, r)
	})
}
