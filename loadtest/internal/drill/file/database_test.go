package file

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheDatabaseIsReadAsPeoplePasteIt(t *testing.T) {
	const password = `a b+'c'\@/?=`
	t.Setenv("PW", password)
	t.Setenv("WHOLE", `host=localhost port=5433 dbname=shop user=app password='a b+\'c\'\\@/?='`)
	for _, address := range []string{
		"postgres://app:${PW}@localhost:5433/shop",
		"postgresql+psycopg://app:${PW}@localhost:5433/shop?options=-csearch_path=a",
		"postgresql+asyncpg://app:${PW}@localhost:5433/shop?ssl=prefer",
		"postgresql://app:${PW}@localhost:5433/shop?schema=public&connection_limit=5&pgbouncer=true",
		"postgres://localhost:5433/shop?user=app&password=a%20b+%27c%27%5C%40/?=",
		"jdbc:postgresql://localhost:5433/shop?currentSchema=a&user=app&password=${PW}&reWriteBatchedInserts",
		"jdbc:postgresql://localhost:5433/shop?user=app&password=a+b%2B%27c%27%5C%40/?=",
		"host=localhost port=5433 dbname=shop user=app password=${PW}",
		"host=localhost port=5433 password=''${PW}'' dbname=shop user=app",
		"${WHOLE}",
	} {
		d, err := Parse("d.yaml", withAddress("database", address), Options{})
		require.NoError(t, err, address)
		c := d.Database
		assert.Equal(t, "app:"+password+"@localhost:5433/shop map[]", fmt.Sprint(c.User, ":", c.Password, "@", c.Host, ":", c.Port, "/", c.Database, " ", c.RuntimeParams), address)
		assert.Equal(t, "[hidden]", d.Secrets.Hide(password), address)
	}
}

func TestEachDriversWayToAskForTLSIsKept(t *testing.T) {
	for address, verified := range map[string]bool{
		"jdbc:postgresql://localhost/shop?user=a&ssl=true": true, "postgresql+asyncpg://localhost/shop?ssl=verify-full": true,
		"postgres://localhost/shop?ssl=true": false, "postgres://localhost/shop?sslmode=no-verify": false,
	} {
		config, err := parsePostgres(address)
		require.NoError(t, err, address)
		assert.Empty(t, config.Fallbacks, address)
		assert.Equal(t, verified, !config.TLSConfig.InsecureSkipVerify, address)
	}
}

func TestOnlyTheURLSaysWhereTheDatabaseIs(t *testing.T) {
	home := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(home, ".pgpass"), []byte("127.0.0.1:5432:*:u:from-the-file\n"), 0o600))
	for name, value := range map[string]string{
		"HOME": home, "PGPASSFILE": "", "PGHOST": "127.0.0.2", "PGPORT": "1", "PGSERVICE": "work", "PGDATABASE": "other", "PGOPTIONS": "-c search_path=other",
	} {
		t.Setenv(name, value)
	}
	for _, c := range [][3]string{{"u", "", "from-the-file"}, {"u", "from-variable", "from-variable"}, {"u:in-the-url", "from-variable", "in-the-url"}} {
		t.Setenv("PGPASSWORD", c[1])
		d, err := Parse("d.yaml", withAddress("database", "postgres://"+c[0]+"@127.0.0.1"), Options{})
		require.NoError(t, err)
		assert.Equal(t, []any{"127.0.0.1", uint16(5432), "", c[2]}, []any{d.Database.Host, d.Database.Port, d.Database.Database, d.Database.Password})
		assert.Equal(t, "[hidden]", d.Secrets.Hide(c[2]))
	}
	for _, address := range []string{"postgres:///shop", "dbname=shop", "postgres://localhost,/shop", "postgres://127.0.0.1,127.0.0.2/shop", "host=::1,::1 port=1,2"} {
		_, err := parsePostgres(address)
		assert.ErrorContains(t, err, "exactly one host", address)
	}
	assert.Equal(t, "127.0.0.2", os.Getenv("PGHOST"), "a later ${PGHOST} in the file still has its value")
}

const relayedDrill = `schema: 1
name: shop
database: postgres://app@127.0.0.1/shop
database_listen: 127.0.0.1:9543
requests: [{name: last, url: "http://127.0.0.1:8080/last"}]
`

func TestARelayedDatabaseNeedsNoDependencyAndCanBeAccepted(t *testing.T) {
	const more = "replicas: 4\nmax_connections: 200\ntimeout_within: 3s\naccept: [{cause: unbounded_pool, dependency: database, reason: known}]\n"
	for _, dependencies := range []string{"", "dependencies: []\n", "dependencies:\n"} {
		d, err := Parse("d.yaml", relayedDrill+dependencies+more, Options{Causes: []string{"unbounded_pool"}})
		require.NoError(t, err, dependencies)
		assert.Equal(t, &Relay{Listen: "127.0.0.1:9543", TimeoutWithin: 3 * time.Second, LimitWithin: 50}, d.Relay)
		assert.Equal(t, []int{4, 200, 1}, []int{d.Replicas, d.MaxConnections, len(d.Accept)})
	}
	d, err := Parse("d.yaml", relayedDrill, Options{StandBy: true})
	require.NoError(t, err)
	assert.NotNil(t, d.Database)
}

func TestAMistakeInTheRelayIsNamed(t *testing.T) {
	without := func(key string) string { return strings.Replace(relayedDrill, key+":", "x-"+key+":", 1) }
	for text, want := range map[string]string{
		without("database"):        "d.yaml:4: database_listen needs database",
		without("database_listen"): "there is nothing to disturb",
		strings.Replace(relayedDrill, "127.0.0.1/shop", "localhost:9543/shop", 1):              "must be the real server",
		strings.Replace(relayedDrill, "127.0.0.1:9543", "9543", 1):                             "database_listen must be a host and a port",
		strings.Replace(relayedDrill, "127.0.0.1:9543", "0.0.0.0:9543", 1):                     "--allow-host 0.0.0.0",
		relayedDrill + "replicas: 0":                                                           "replicas",
		relayedDrill + `dependencies: [{name: pay, listen: "127.0.0.1:9543", reply: {}}]`:      "the database already listens on this port",
		relayedDrill + `dependencies: [{name: database, listen: "127.0.0.1:9100", reply: {}}]`: "choose another",
	} {
		_, err := Parse("d.yaml", text, Options{})
		assert.ErrorContains(t, err, want)
	}
}
