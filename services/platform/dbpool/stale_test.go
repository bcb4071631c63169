package dbpool

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/platform/gate"
)

func TestWideningAColumnFailsNoCallAndRepeatsNoWrite(t *testing.T) {
	p := newPool(t)
	require.NoError(t, exec(t.Context(), p, "CREATE TABLE items AS SELECT 1::smallint AS n; CREATE TABLE writes ()"))
	before := backend(t, p)
	read := func() error {
		return p.Use(t.Context(), func(ctx context.Context, conn *pgx.Conn) error {
			return conn.QueryRow(ctx, "SELECT n FROM items").Scan(new(int))
		})
	}
	transaction := func() error {
		return p.Tx(t.Context(), func(ctx context.Context, tx pgx.Tx) error {
			var batch pgx.Batch
			batch.Queue("INSERT INTO writes DEFAULT VALUES")
			batch.Queue("SELECT n AS batched FROM items").QueryRow(func(row pgx.Row) error { return row.Scan(new(int)) })
			if err := tx.SendBatch(ctx, &batch).Close(); err != nil {
				return err
			}
			return tx.QueryRow(ctx, "UPDATE items SET n = n RETURNING n").Scan(new(int))
		})
	}
	writeThenRead := func() error {
		return p.Use(t.Context(), func(ctx context.Context, conn *pgx.Conn) error {
			if _, err := conn.Exec(ctx, "INSERT INTO writes DEFAULT VALUES"); err != nil {
				return err
			}
			return conn.QueryRow(ctx, "SELECT n AS later FROM items").Scan(new(int))
		})
	}
	for _, call := range []func() error{read, transaction, writeThenRead} {
		require.NoError(t, call())
	}
	require.NoError(t, exec(t.Context(), p, "TRUNCATE writes; ALTER TABLE items ALTER n TYPE bigint"))

	assert.NoError(t, read())
	assert.NoError(t, transaction())
	assert.Equal(t, 1, number(t, p, "SELECT count(*) FROM writes"))
	assertRejected(t, gate.Unavailable, writeThenRead())
	assert.Equal(t, 2, number(t, p, "SELECT count(*) FROM writes"))
	assert.NoError(t, writeThenRead())
	assert.Equal(t, before, backend(t, p))
}
