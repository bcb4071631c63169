package commands

import (
	"cmp"
	"crypto/tls"
	"encoding/pem"
	"encoding/xml"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jstemmer/go-junit-report/v2/junit"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/stack/stacktest"
)

func serveOn(t *testing.T, address string, handler http.HandlerFunc) string {
	listener, err := net.Listen("tcp", address)
	require.NoError(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	server.Start()
	t.Cleanup(server.Close)
	return server.URL
}

func selfSigned(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

// behindTLS answers PostgreSQL's request for TLS, and passes the rest to a real database, whose new address it returns.
func behindTLS(t *testing.T, database string, config *tls.Config) string {
	u, err := url.Parse(database)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	go func(server string) {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go func() {
				defer client.Close()
				_, _ = io.CopyN(io.Discard, client, 8)
				_, _ = io.WriteString(client, "S")
				if plain, err := net.Dial("tcp", server); err == nil {
					secure := tls.Server(client, config)
					go func() { _, _ = io.Copy(plain, secure); plain.Close() }()
					_, _ = io.Copy(secure, plain)
				}
			}()
		}
	}(u.Host)
	u.Host, u.RawQuery = listener.Addr().String(), ""
	return u.String()
}

// shop has a login that gives secrets, and passes the rest of any path under /buy to its dependency. Every secret has "hunter" in it.
func shop(dependency string) http.HandlerFunc {
	var failures atomic.Int32
	return func(w http.ResponseWriter, r *http.Request) {
		switch path, buys := strings.CutPrefix(r.URL.Path, "/buy"); {
		case r.URL.Path == "/login" && r.FormValue("password") == "hunter-right":
			http.SetCookie(w, &http.Cookie{Name: "id", Value: "huntercookie"})
			fmt.Fprint(w, `{"data": {"token": "huntertoken"}}`)
		case r.URL.Path == "/login":
			http.Error(w, "wrong password "+r.FormValue("password"), http.StatusUnauthorized)
		case r.URL.Path == "/flow":
			fmt.Fprint(w, `{"id": "hunterflow"}`)
		case buys:
			response, err := http.Post("http://"+dependency+path, "", nil)
			if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusOK {
				w.WriteHeader(http.StatusBadGateway)
			}
		default:
			http.Error(w, fmt.Sprintf("bad %q %s %s", r.Header.Get("Authorization"), r.Header.Get("Cookie"), r.URL),
				[]int{http.StatusBadRequest, http.StatusNotFound}[failures.Add(1)%2])
		}
	}
}

// A setUp is a drill file, and the variables to run it with.
type setUp struct {
	listen, dependency, request, more string
	env                               []string
}

func (s setUp) command(t *testing.T, args ...string) (_ *exec.Cmd, stdout, stderr *lockedText) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "drill.yaml"), fmt.Appendf(nil, `schema: 1
name: shop
dependencies:
  - {name: payment, listen: %q, %s}
requests:
  - {name: buy, %s}
%s`, cmp.Or(s.listen, freeAddress(t)), cmp.Or(s.dependency, "reply: {body: paid}"), s.request, s.more), 0o600))
	cmd := labCommand(t, append([]string{"drill", "drill.yaml"}, args...)...)
	stdout, stderr = new(lockedText), new(lockedText)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.Env = dir, stdout, stderr, append(append(cmd.Env, "SSL_CERT_FILE=", "PW=hunter-right"), s.env...)
	return cmd, stdout, stderr
}

func TestADrillThatIsSetUpWronglySaysWhyAndKeepsItsSecrets(t *testing.T) {
	t.Parallel()
	service, onIPv6 := serveOn(t, "127.0.0.1:0", shop("")), serveOn(t, "[::1]:0", shop(""))
	missed, untrusted := strings.Replace(onIPv6, "[::1]", "127.0.0.1", 1), selfSigned(t, shop(""))
	login := "login: {method: POST, url: " + service + "/login, form: {password: '${PW}'}, save: {token: data.token}}"
	through := func(upstream, path string) setUp {
		listen := freeAddress(t)
		return setUp{
			listen: listen, dependency: fmt.Sprintf("upstream: %q", upstream), more: login,
			request: fmt.Sprintf("before: {url: %s/flow, save: {flow: id}}, url: '%s/buy%s'", service, serveOn(t, "127.0.0.1:0", shop(listen)), path),
		}
	}
	buy := "url: " + service + "/buy"
	var drills sync.WaitGroup // all at once, since each only waits
	for want, s := range map[string]setUp{
		"drill.yaml:7: the environment variable PW is not set": {request: buy, more: login, env: []string{"PW="}},
		"another program already listens":                      {request: buy, listen: untrusted.Listener.Addr().String()},
		"nothing listens there":                                {request: "url: http://" + freeAddress(t)},
		`\d got status 40[04] and \d got status 40[04]\. The first answer was: bad "Bearer \[hidden]" id=\[hidden] /\?token=\[hidden]`: {
			request: "url: '" + serveOn(t, "127.0.0.1:0", shop("")) + "/?token=hunter%2Fquery', headers: {Authorization: 'Bearer {{token}}'}", more: login,
		},
		`the login fails: POST \S+ got status 401\. .*wrong password \[hidden]\nCheck the user`: {request: buy, more: login, env: []string{`PW=hunter"<wrong>`}},
		`JSON with data.token\nIt has nothing to save as token`:                                 {request: buy, more: strings.Replace(login, "data.token", "token", 1)},
		`could not connect\. .*something listens on \[::1]`:                                     {request: "url: " + missed},
		`upstream of payment cannot be reached\. .*something listens on \[::1]`:                 through(missed, ""),
		`The service has a certificate that is not trusted.*SSL_CERT_FILE`:                      {request: "url: " + untrusted.URL},
		`The service does not speak TLS`:                                                        {request: "url: " + strings.Replace(service, "http", "https", 1)},
		`upstream of payment has a certificate that is not trusted.*SSL_CERT_FILE`:              through(untrusted.URL, ""),
		`upstream of payment answered status 40. to POST /api/\[hidden]/\[hidden]\.`:            through(service+"/api", "/{{flow}}/{{token}}"),
		`database's sessions: it has a certificate that is not trusted.*SSL_CERT_FILE`: {
			request: buy, more: "database: " + behindTLS(t, stacktest.Start(t, nil).Database, untrusted.TLS) + "?sslmode=verify-full",
		},
		"SSL_CERT_FILE: drill.yaml holds no certificate": {request: buy, env: []string{"SSL_CERT_FILE=drill.yaml"}},
	} {
		cmd, stdout, stderr := s.command(t, "--json", "--junit", "out/drill.xml")
		drills.Go(func() {
			assert.EqualError(t, cmd.Run(), "exit status 2", want)
			assert.Empty(t, stdout.String())
			assert.Regexp(t, want, stderr.String())
			var report junit.Testsuites
			text, _ := os.ReadFile(filepath.Join(cmd.Dir, "out/drill.xml"))
			if assert.NoError(t, xml.Unmarshal(text, &report), want) && assert.Equal(t, 1, report.Errors) {
				assert.Regexp(t, want, report.Suites[0].Testcases[0].Error.Message)
			}
			assert.NotContains(t, stderr.String()+string(text), "hunter")
		})
	}
	drills.Wait()
}

func exitAfterCtrlC(t *testing.T, cmd *exec.Cmd) int {
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	_ = cmd.Wait()
	return cmd.ProcessState.ExitCode()
}

func TestADrillTrustsSSLCertFileEverywhereAndFindsLocalhostOnEitherAddress(t *testing.T) {
	t.Parallel()
	var calls lockedText
	listen, certificates := freeAddress(t), filepath.Join(t.TempDir(), "mine.pem")
	service := selfSigned(t, shop(listen))
	upstream := selfSigned(t, func(_ http.ResponseWriter, r *http.Request) { fmt.Fprintln(&calls, r.URL.Path) })
	require.NoError(t, os.WriteFile(certificates, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: service.Certificate().Raw}), 0o600))
	onIPv6 := strings.Replace(serveOn(t, "[::1]:0", shop("")), "[::1]", "localhost", 1)

	cmd, _, stderr := setUp{
		listen: listen, dependency: "upstream: " + upstream.URL + "/api/charge", env: []string{"SSL_CERT_FILE=" + certificates},
		request: "before: {url: " + onIPv6 + "/flow}, url: " + service.URL + "/buy",
		more:    "database: " + behindTLS(t, stacktest.Start(t, nil).Database, service.TLS) + "?sslmode=verify-ca",
	}.command(t)
	require.NoError(t, cmd.Start())
	defer func() { _ = cmd.Process.Kill() }()
	require.Eventually(t, func() bool { return calls.String() != "" }, patience, tick, stderr)
	assert.Equal(t, 130, exitAfterCtrlC(t, cmd), stderr)
	assert.Regexp(t, "^/api/charge\n", calls.String(), "with no slash added")
}

func TestStandByAnswersCallsAndSendsNothing(t *testing.T) {
	t.Parallel()
	listen := freeAddress(t)
	service := serveOn(t, "127.0.0.1:0", func(http.ResponseWriter, *http.Request) { t.Error("it sent a request") })
	// The service is not seeded yet, so its token is not known.
	s := setUp{listen: listen, request: "url: " + service + ", headers: {Authorization: '${NOT_KNOWN_YET}'}", more: "database: postgres://" + freeAddress(t)}
	cmd, stdout, stderr := s.command(t, "--stand-by")
	require.NoError(t, cmd.Start())
	defer func() { _ = cmd.Process.Kill() }()
	require.Eventually(t, func() bool { return strings.Contains(stdout.String(), "Standing in for payment on "+listen) }, patience, tick, stderr)

	response, err := http.Get("http://" + listen + "/any/path")
	require.NoError(t, err)
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	assert.Equal(t, "paid", string(body))
	assert.Zero(t, exitAfterCtrlC(t, cmd), stderr)
}

func TestJUnitNeverReplacesTheDrillFile(t *testing.T) {
	cmd, _, stderr := setUp{request: "url: http://" + freeAddress(t)}.command(t, "--junit", "./drill.yaml")
	assert.EqualError(t, cmd.Run(), "exit status 2")
	text, _ := os.ReadFile(filepath.Join(cmd.Dir, "drill.yaml"))
	assert.Contains(t, string(text), "schema: 1", stderr)
}
