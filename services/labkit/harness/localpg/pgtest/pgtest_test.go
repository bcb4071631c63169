package pgtest_test

import (
	"os"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"headroom/services/labkit/harness/localpg/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestEveryDatabaseStartsEmpty(t *testing.T) {
	for range 2 {
		conn, err := pgx.Connect(t.Context(), pgtest.URL(t))
		require.NoError(t, err)
		_, err = conn.Exec(t.Context(), "CREATE TABLE once (n int)")
		require.NoError(t, err)
		require.NoError(t, conn.Close(t.Context()))
	}
}
