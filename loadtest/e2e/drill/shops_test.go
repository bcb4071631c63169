package drill

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/stack"
	"headroom/services/labkit/harness/freeport"
	"headroom/services/labkit/harness/localpg/pgtest"
)

// Where Debian's packages put them. install-tools.sh looks for the same files.
const (
	databaseJars = "/usr/share/java/HikariCP.jar:/usr/share/java/postgresql.jar:/usr/share/java/slf4j-api.jar"
	tomcatJars   = "/usr/share/java/tomcat10-embed-core.jar:/usr/share/java/tomcat10-annotations-api.jar"
)

// Several JVMs share the cores, and end before the optimising compiler would repay its work.
const quickStart = "-XX:TieredStopAtLevel=1"

const shopFile = `schema: 1
name: shop
database: ${SHOP_DATABASE}
health: http://%[1]s/health
dependencies:
  - {name: payment, listen: "%[2]s", reply: {status: 200, body: "{}"}}
requests:
  - {name: buy, method: POST, url: "http://%[1]s/buy", rate: %[3]d}
  - {name: last, url: "http://%[1]s/last", rate: 5}
`

// sizes are a shop's pool, its limit and timeout on payment, and the purchases that it is sent each second.
type sizes struct {
	pool, limit int
	timeout     time.Duration
	rate        int
}

// at changes the rate. To show that there is no limit, rate × timeout must pass the drill's 50 calls.
func (s sizes) at(rate int) sizes {
	s.rate = rate
	return s
}

// A shopCase is the Java or the Node shop, with flaws that are named as the drill's causes are.
type shopCase struct {
	name   string
	always bool
	sizes  sizes
	flaws  []string
	// secondary is as in an expectation.
	secondary []string
}

func flawed(flaw string, s sizes, always bool) shopCase {
	return shopCase{name: flaw, always: always, sizes: s, flaws: []string{flaw}}
}

func TestUnderLoadADrillNamesTheFlawsOfAJavaShop(t *testing.T) {
	t.Parallel()
	jars := cmp.Or(os.Getenv("RECIPES_CLASSPATH"), databaseJars) + ":" + cmp.Or(os.Getenv("TOMCAT_CLASSPATH"), tomcatJars)
	for _, jar := range filepath.SplitList(jars) {
		require.FileExists(t, jar, "`make test` installs the jars on Debian, and elsewhere says which to download")
	}
	classes := t.TempDir()
	out, err := exec.CommandContext(t.Context(), tool("openjdk", "javac"), "-J"+quickStart, "--release", "21",
		"-Xlint:all,-path", "-Werror", "-cp", jars, "-d", classes, "testdata/java/Shop.java").CombinedOutput()
	require.NoError(t, err, "this needs a JDK of 21 or newer, which `make test` installs\n%s", out)

	usual := sizes{pool: 10, limit: 24, timeout: 3 * time.Second, rate: 15}
	examineShops(t, []string{tool("openjdk", "java"), quickStart, "-XX:+UseSerialGC", "-Xmx256m", "-cp", classes + ":" + jars, "Shop"}, []shopCase{
		{name: "sound", always: true, sizes: usual},
		{name: "sound_with_as_many_permits_as_connections", sizes: sizes{pool: 15, limit: 15, timeout: 6 * time.Second, rate: 10}},
		flawed("call_in_transaction", usual, true),
		flawed("connection_held", usual, false),
		flawed("no_limit", usual.at(30), false),
		flawed("no_timeout", usual, false),
		flawed("retry_amplification", usual, false),
		flawed("workers_exhausted", usual, true),
		// What @Transactional and a new HttpClient give. The pool hides that there is no limit worth the name,
		// and the requests that wait for a connection soon occupy Tomcat's 200 threads.
		{
			name: "nothing_configured", sizes: sizes{pool: 10, limit: 10_000, rate: 20},
			flaws:     []string{"call_in_transaction", "no_timeout"},
			secondary: []string{"no_limit", "workers_exhausted"},
		},
	})
}

func TestUnderLoadADrillNamesTheFlawsOfANodeShop(t *testing.T) {
	t.Parallel()
	require.DirExists(t, "testdata/node/node_modules", "`make test` runs `npm ci` there")
	script, err := filepath.Abs("testdata/node/shop.js")
	require.NoError(t, err)

	usual := sizes{pool: 6, limit: 14, timeout: 1800 * time.Millisecond, rate: 20}
	examineShops(t, []string{tool("nodejs", "node"), script}, []shopCase{
		{name: "sound", sizes: usual},
		{name: "sound_with_a_short_timeout", sizes: sizes{pool: 20, limit: 7, timeout: 400 * time.Millisecond, rate: 40}},
		flawed("call_in_transaction", usual, false),
		flawed("connection_held", usual, true),
		flawed("no_limit", usual.at(40), false),
		flawed("no_timeout", usual, false),
		flawed("retry_amplification", usual, true),
		flawed("workers_exhausted", usual, false),
	})
}

func examineShops(t *testing.T, command []string, cases []shopCase) {
	for _, c := range cases {
		if !c.always && !*all {
			continue
		}
		want := expectation{causes: c.flaws, secondary: c.secondary}
		if len(c.flaws) == 0 {
			want.limit, want.timeout = c.sizes.limit, c.sizes.timeout
		}
		t.Run(c.name, func(t *testing.T) {
			examine(t, want, func(t *testing.T) subject { return c.start(t, command) })
		})
	}
}

func (c shopCase) start(t *testing.T, command []string) subject {
	database, port, payment := pgtest.URL(t), reservePort(t), freeport.Addr(reservePort(t))
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = t.TempDir() // Tomcat writes a folder there
	cmd.Env = append(os.Environ(),
		"FLAWS="+strings.Join(c.flaws, ","), "DATABASE_URL="+database, "PAYMENT_URL=http://"+payment,
		fmt.Sprint("PORT=", port), fmt.Sprint("POOL=", c.sizes.pool), fmt.Sprint("LIMIT=", c.sizes.limit),
		fmt.Sprint("TIMEOUT_MS=", c.sizes.timeout.Milliseconds()))
	shop, err := newGroup(t).Spawn("the shop", cmd, nil)
	require.NoError(t, err)
	t.Cleanup(func() {
		select {
		case <-shop.Done():
			t.Error(shop.ExitError())
		default:
			shop.Kill()
		}
	})
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	require.NoError(t, stack.AwaitListening(ctx, shop, freeport.Addr(port)))
	return subject{
		file:       fmt.Sprintf(shopFile, freeport.Addr(port), payment, c.sizes.rate),
		dependency: "payment",
		secrets:    map[string]string{"SHOP_DATABASE": database},
	}
}

// tool prefers the program that `make test` installs to the one on PATH, which may be older.
func tool(pkg, program string) string {
	installed, _ := filepath.Abs(filepath.Join("../../../.tools", pkg, "bin", program))
	if _, err := exec.LookPath(installed); err == nil {
		return installed
	}
	return program
}
