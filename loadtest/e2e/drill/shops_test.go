package drill

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	client "headroom/loadtest/internal/shop"
	"headroom/loadtest/internal/stack"
	"headroom/services/labkit/harness/freeport"
	"headroom/services/labkit/harness/localpg/pgtest"
	"headroom/services/labkit/harness/toolpath"
)

// A shop is one of the services in testdata, and what its drill file says.
type shop struct {
	// run gives the command that starts it on a port.
	run func(t *testing.T, port int) []string
	// set is its SETTINGS, which its source lists.
	set string
	// send has the requests, as names with their rates. It is "buy=40 last=5" unless it is set.
	send string
	// file has more lines for the drill file. SHOP in them is the shop's URL.
	file string

	noDatabase, noHealth bool
	// pgBouncer is the number of server connections of a PgBouncer before the database, if there is one.
	pgBouncer int
	// stranger has a session of another role open in the database, which the shop's role cannot see.
	stranger bool
	// nginx stands before it, and answers 502 when it does not.
	nginx bool

	// relay has it reach the database through the drill. alone leaves the dependencies out of the file.
	relay, alone bool
	// ownServer gives it a PostgreSQL with max_connections=100 to itself, as relay and tls do.
	ownServer, tls bool
	// health is the path of a springShop's health route. It is /livez unless it is set.
	health string
}

func node(t *testing.T, _ int) []string {
	require.DirExists(t, "testdata/node/node_modules/pg", "`make test` runs `npm ci` there")
	return []string{tool("nodejs", "node"), absolute("testdata/node/shop.js")}
}

// supervised starts a shop again whenever it ends.
func supervised(run func(*testing.T, int) []string) func(*testing.T, int) []string {
	return func(t *testing.T, port int) []string {
		return append([]string{"sh", "-c", `while :; do "$@"; sleep 0.1; done`, "supervisor"}, run(t, port)...)
	}
}

// python runs a server's module, with the port as its last word.
func python(server string) func(*testing.T, int) []string {
	return func(t *testing.T, port int) []string {
		interpreter := absolute("../../../.tools/python-shop/bin/python")
		require.FileExists(t, interpreter, "`make test` installs it")
		return append([]string{interpreter, "-B", "-m"}, strings.Fields(fmt.Sprint(server, port))...)
	}
}

var (
	fastAPI        = python("uvicorn shop_async:app --no-access-log --port=")
	fastAPIWorkers = python("uvicorn shop_async:app --no-access-log --workers=2 --port=")
	fastAPIThreads = python("uvicorn shop_threads:app --no-access-log --port=")
	django         = python("gunicorn shop_django:app --no-control-socket --threads=40 --bind=127.0.0.1:")
	// gunicorn's default worker takes one request at a time.
	djangoSync = python("gunicorn shop_django:app --no-control-socket --workers=3 --bind=127.0.0.1:")
)

// ports are those of one shop and its dependencies.
type ports struct{ shop, health, payment, shipping, relay int }

func reservePorts(t *testing.T) ports {
	return ports{reservePort(t), reservePort(t), reservePort(t), reservePort(t), reservePort(t)}
}

func shopLog(t *testing.T) io.Writer {
	log, err := os.Create(filepath.Join(t.ArtifactDir(), "shop.log"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = log.Close() })
	return log
}

func (s shop) start(t *testing.T) subject {
	database, on := s.database(t), reservePorts(t)
	secrets := map[string]string{"SHOP_DATABASE": database}
	command := s.run(t, on.shop)
	database, listening := s.connect(t, subject{file: s.drillFile(on), secrets: secrets}, on)
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(os.Environ(), "SETTINGS="+s.set, "DATABASE_URL="+database, "NODE_ENV=production", "PYTHONPATH="+absolute("testdata/python"),
		"PAYMENT_URL="+urlOf(on.payment), "SHIPPING_URL="+urlOf(on.shipping), fmt.Sprint("PORT=", on.shop), fmt.Sprint("HEALTH_PORT=", on.health))
	running, err := newGroup(t).Spawn("the shop", cmd, shopLog(t))
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	require.NoError(t, stack.AwaitListening(ctx, running, freeport.Addr(on.shop)))
	listening()

	if s.nginx {
		on.shop = behindNginx(t, on.shop)
	}
	started := subject{file: s.drillFile(on), secrets: secrets}
	if strings.Contains(started.file, "${SHOP_TOKEN}") {
		started.secrets["SHOP_TOKEN"] = logIn(t, urlOf(on.shop)+"/login", "{}")
	}
	return started
}

const nginxConfig = `daemon off; master_process off; pid nginx.pid; events {}
http {
	access_log off;
	client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
	server { listen %s; location / { proxy_pass %s; } }
}`

func behindNginx(t *testing.T, shop int) (port int) {
	programs := toolpath.Find("nginx", "/usr/sbin")
	require.NotEmpty(t, programs, "`make test` installs nginx")
	dir, port := t.TempDir(), reservePort(t)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), fmt.Appendf(nil, nginxConfig, freeport.Addr(port), urlOf(shop)), 0o600))
	args := []string{"-p", dir, "-c", "nginx.conf", "-e", "stderr"}
	if os.Geteuid() == 0 {
		args = append(args, "-g", "user root;") // or it looks for a group that Debian lacks
	}
	running, err := newGroup(t).Spawn("nginx", exec.Command(programs[0], args...), nil)
	require.NoError(t, err)
	require.NoError(t, stack.AwaitListening(t.Context(), running, freeport.Addr(port)))
	return port
}

func (s shop) database(t *testing.T) string {
	address := s.emptyDatabase(t)
	owner, err := pgx.Connect(t.Context(), address)
	require.NoError(t, err)
	_, err = owner.Exec(t.Context(), "CREATE TABLE orders (id bigserial PRIMARY KEY, status text NOT NULL)")
	require.NoError(t, err)
	if s.stranger {
		t.Cleanup(func() { _ = owner.Close(context.Background()) })
		u, _ := url.Parse(address) // pgx has
		role := "shop_" + u.Path[1:]
		_, err = owner.Exec(t.Context(), fmt.Sprintf("CREATE ROLE %[1]s LOGIN PASSWORD 'top-secret'; GRANT ALL ON orders, orders_id_seq TO %[1]s", role))
		require.NoError(t, err)
		u.User = url.UserPassword(role, "top-secret")
		return u.String()
	}
	require.NoError(t, owner.Close(t.Context()))
	if s.pgBouncer > 0 {
		address, _, _ = strings.Cut(pgtest.BehindPgBouncer(t, address, s.pgBouncer), "&") // the rest is for pgx
	}
	return address
}

var reads = regexp.MustCompile(`^(last|report|statement)`)

func (s shop) drillFile(on ports) string {
	file := "schema: 1\nname: shop\n" + s.file + "\n"
	if !s.noDatabase {
		file += "database: ${SHOP_DATABASE}\n"
	}
	if s.relay {
		file += "database_listen: " + freeport.Addr(on.relay) + "\n"
	}
	if strings.Contains(s.set, "health_apart") {
		file += "health: " + urlOf(on.health) + "/health\n"
	} else if !s.noHealth {
		file += "health: SHOP/health\n"
	}
	const dependency = "  - {name: %s, listen: %q, reply: {status: 200, body: \"{}\"}}\n"
	if !s.alone {
		file += "dependencies:\n" + fmt.Sprintf(dependency, "payment", freeport.Addr(on.payment))
	}
	if strings.Contains(s.send, "ship") {
		file += fmt.Sprintf(dependency, "shipping", freeport.Addr(on.shipping))
	}
	file += "requests:\n"
	for request := range strings.FieldsSeq(cmp.Or(s.send, "buy=40 last=5")) {
		// A digit after a name makes one more request to the same path.
		name, rate, given := strings.Cut(request, "=")
		file += fmt.Sprintf("  - name: %s\n    url: SHOP/%s\n", name, strings.TrimRight(name, "0123456789"))
		if given {
			file += "    rate: " + rate + "\n"
		}
		if reads.MatchString(name) {
			continue
		}
		file += "    method: POST\n"
		if strings.Contains(s.file, "login:") {
			file += "    headers: {Authorization: \"Bearer {{token}}\"}\n"
		} else if strings.Contains(s.set, "token_lasts") {
			file += "    headers: {Authorization: \"Bearer ${SHOP_TOKEN}\"}\n"
		}
	}
	return strings.ReplaceAll(file, "SHOP/", urlOf(on.shop)+"/")
}

func logIn(t *testing.T, address, body string) string {
	response := client.Client{}.Request(http.MethodPost, address, body).Send(t.Context())
	require.NoError(t, response.Err)
	var session struct{ Token string }
	require.NoError(t, json.Unmarshal(response.Body, &session))
	require.NotEmpty(t, session.Token, "%s", response.Body)
	return session.Token
}

func urlOf(port int) string { return "http://" + freeport.Addr(port) }

func absolute(path string) string {
	full, _ := filepath.Abs(path) // only a working folder that is gone fails
	return full
}

// tool prefers the program that `make test` installs to the one on PATH, which may be older.
func tool(pkg, program string) string {
	installed := absolute(filepath.Join("../../../.tools", pkg, "bin", program))
	if _, err := exec.LookPath(installed); err == nil {
		return installed
	}
	return program
}
