package parts

import (
	"context"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/labkit/harness/localpg/pgtest"
	"headroom/services/platform/dbpool"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// counting runs transactions on one connection, and keeps how many rows the last one read.
type counting struct {
	dbpool.DB
	conn *pgx.Conn
	read int
}

func (c *counting) IdempotentTx(ctx context.Context, fn func(context.Context, pgx.Tx) error) error {
	const soFar = `SELECT seq_tup_read + idx_tup_fetch - $1 FROM pg_stat_xact_user_tables WHERE relname = 'sample_parts'`
	return pgx.BeginFunc(ctx, c.conn, func(tx pgx.Tx) error {
		var before int
		if err := tx.QueryRow(ctx, soFar, 0).Scan(&before); err != nil {
			return err
		}
		if err := fn(ctx, tx); err != nil {
			return err
		}
		return tx.QueryRow(ctx, soFar, before).Scan(&c.read)
	})
}

func TestALookupReadsOneRowThoughItWasPlannedForATinyTable(t *testing.T) {
	ctx := t.Context()
	conn, err := pgx.Connect(ctx, pgtest.URL(t))
	require.NoError(t, err)
	defer conn.Close(ctx)
	schema, err := Migrations.ReadFile("migrations/00001_parts.sql")
	require.NoError(t, err)
	_, err = conn.Exec(ctx, string(schema)+`ALTER TABLE sample_parts SET (autovacuum_enabled = off);
		TRUNCATE sample_parts; INSERT INTO sample_parts VALUES (1, 'a', 0); ANALYZE sample_parts`)
	require.NoError(t, err)

	db := &counting{conn: conn}
	for range 7 { // PostgreSQL settles on a plan after five runs
		_, err = Store{db}.Lookup(ctx, Query{1})
		require.NoError(t, err)
	}
	_, err = conn.Exec(ctx, `INSERT INTO sample_parts SELECT n, 'a', 0 FROM generate_series(2, 1000) AS n`)
	require.NoError(t, err)
	_, err = Store{db}.Lookup(ctx, Query{1000})
	require.NoError(t, err)
	assert.Equal(t, 1, db.read)
}
