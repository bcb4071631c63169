package dbpool

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/platform/testdb"
)

const createItems = "-- +goose Up\nCREATE TABLE items (n int);\n"

func TestASchemaThatWouldHideTheDataIsRefusedAndADeliberateOneIsUsed(t *testing.T) {
	t.Parallel()
	p := newPool(t)
	url := p.config.URL
	config, err := parseURL(url)
	require.NoError(t, err)
	user := config.ConnConfig.User
	refused := func(url, first, rival string) {
		t.Helper()
		err := migrateOne(t, url, createItems)
		assert.ErrorContains(t, err, `schema "`+rival+`" has`)
		assert.ErrorContains(t, err, `begins with schema "`+first+`"`)
	}
	copies := func() int { return number(t, p, "SELECT count(*) FROM pg_tables WHERE tablename = 'items'") }

	require.NoError(t, migrateOne(t, url, createItems))
	testdb.Exec(t, url, "CREATE SCHEMA AUTHORIZATION CURRENT_USER; CREATE SCHEMA staging")
	refused(url, user, "public")
	refused(url+"&search_path=staging,public", "staging", "public")
	assert.NoError(t, migrateOne(t, url+"&search_path=public", createItems))
	assert.Equal(t, 1, copies())

	assert.NoError(t, migrateOne(t, url+"&search_path=staging", createItems))
	assert.NoError(t, migrateOne(t, url+"&search_path=staging,public", createItems))
	assert.Equal(t, 2, copies())

	require.NoError(t, migrateOne(t, url+"&search_path="+user, createItems))
	refused(url, user, "public")

	// The data is in the schema of another role, as if the service had logged in as that one before.
	var other string
	require.NoError(t, p.Use(t.Context(), func(ctx context.Context, conn *pgx.Conn) error {
		return conn.QueryRow(ctx, `SELECT coalesce(min(rolname::text), '') FROM pg_roles WHERE rolname !~ '^pg_' AND rolname <> current_user`).Scan(&other)
	}))
	if other == "" { // ours is the only role, so it is the superuser
		other = config.ConnConfig.Database
		testdb.Exec(t, url, "CREATE ROLE "+other)
		defer testdb.Exec(t, url, "DROP ROLE "+other)
	}
	testdb.Exec(t, url, `DROP TABLE public.test_migrations; ALTER SCHEMA "`+user+`" RENAME TO "`+other+`"`)
	refused(url, "public", other)
}
