package shorttx

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/labkit/harness/localpg/pgtest"
	"headroom/services/platform/testdb"
)

// javaStatements returns the text blocks of the Java recipe, with PostgreSQL's own placeholders.
func javaStatements(t *testing.T) (statements []string) {
	source, err := os.ReadFile("ShortTx.java")
	require.NoError(t, err)
	for _, block := range regexp.MustCompile(`(?s)"""(.*?)"""`).FindAllStringSubmatch(string(source), -1) {
		statements = append(statements, strings.Replace(strings.Replace(block[1], "?", "$1", 1), "?", "$2", 1))
	}
	require.Len(t, statements, 2)
	return statements
}

func TestEachStatementIsALookupByKeyWhenTheStatisticsKnowOfNoPendingOrder(t *testing.T) {
	ctx, url, java := t.Context(), pgtest.URL(t), javaStatements(t)
	schema, err := os.ReadFile("schema.sql")
	require.NoError(t, err)
	testdb.Exec(t, url, string(schema)+`ALTER TABLE orders SET (autovacuum_enabled = off);
		INSERT INTO stock SELECT n, 10 FROM generate_series(1, 1000) AS n;
		INSERT INTO orders SELECT n, 1, 'paid' FROM generate_series(1, 2000) AS n;
		ANALYZE;
		INSERT INTO orders SELECT -n, 1, 'pending' FROM generate_series(1, 200) AS n`)
	conn, err := pgx.Connect(ctx, url)
	require.NoError(t, err)
	defer conn.Close(ctx)

	for _, plans := range []string{"force_custom_plan", "force_generic_plan"} {
		tx, err := conn.BeginTx(ctx, pgx.TxOptions{BeginQuery: fmt.Sprint("BEGIN; SET LOCAL plan_cache_mode = ", plans)})
		require.NoError(t, err)
		few := func(sql string, args ...any) {
			before := testdb.RowsRead(t, tx)
			changed, err := tx.Exec(ctx, sql, args...)
			require.NoError(t, err)
			assert.EqualValues(t, 1, changed.RowsAffected(), sql)
			assert.Less(t, testdb.RowsRead(t, tx)-before, 20, "%s, with %s", sql, plans)
		}
		few(reserveSQL, "go", "1")
		few(settleSQL, "go", false)
		few(java[0], "java", "1")
		few(java[1], "declined", "java")
		require.NoError(t, tx.Rollback(ctx))
	}
}
