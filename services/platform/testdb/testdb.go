// Package testdb gives each test an empty database on the PostgreSQL server that TEST_DATABASE_URL names.
package testdb

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// Variable holds a postgres:// URL whose user may create databases.
const Variable = "TEST_DATABASE_URL"

// URL returns the URL of a new database, dropped when the test ends. It has a query, so & adds a parameter.
func URL(t testing.TB) string {
	t.Helper()
	server := os.Getenv(Variable)
	u, err := url.Parse(server)
	require.True(t, err == nil && strings.HasPrefix(u.Scheme, "postgres"),
		"set %s to a server on which the tests may create databases, such as postgres://user:password@127.0.0.1:5432/postgres", Variable)
	name := "test_" + strings.ToLower(rand.Text())
	Exec(t, server, "CREATE DATABASE "+name)
	t.Cleanup(func() { Exec(t, server, "DROP DATABASE "+name+" WITH (FORCE)") })

	query := u.Query()
	query.Del("dbname")
	query.Set("application_name", "testdb")
	u.Path, u.RawQuery = "/"+name, query.Encode()
	return u.String()
}

// Exec runs statements on a connection of its own. It works in a cleanup too.
func Exec(t testing.TB, database, statements string) {
	t.Helper()
	conn, err := pgx.Connect(context.Background(), database)
	require.NoError(t, err)
	defer conn.Close(context.Background())
	_, err = conn.Exec(context.Background(), statements)
	require.NoError(t, err)
}

// RowsRead returns a count that rises with each row that the transaction reads from a table.
func RowsRead(t testing.TB, tx pgx.Tx) (rows int) {
	t.Helper()
	require.NoError(t, tx.QueryRow(t.Context(), `SELECT sum(seq_tup_read + coalesce(idx_tup_fetch, 0))::bigint FROM pg_stat_xact_user_tables`).Scan(&rows))
	return rows
}
