package file

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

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
