package store

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/platform/testdb"
)

func TestEveryStatementOfARequestIsALookupByKeyWhateverTheStatistics(t *testing.T) {
	ctx, db := t.Context(), newDatabase(t)
	// The statistics say that no order is pending and that each user has one. Then user 1 has a backlog.
	_, err := db.Exec(ctx, `ALTER TABLE orders SET (autovacuum_enabled = off);
		INSERT INTO products SELECT n, 1, 1, 1 FROM generate_series(1, 1000) AS n;
		INSERT INTO orders (user_id, status, total_cents, idempotency_key) SELECT n, 'paid', 1, n FROM generate_series(1, 2000) AS n;
		INSERT INTO order_items SELECT id, 'SKU-1', 1, 1 FROM orders;
		ANALYZE;
		INSERT INTO orders (user_id, status, total_cents, idempotency_key, reconcile_at)
		SELECT 1, 'pending', 1, 'k' || n, now() FROM generate_series(1, 200) AS n`)
	require.NoError(t, err)
	request, err := NewRequest(1, "new", []Line{{"SKU-1", 1}})
	require.NoError(t, err)

	for _, plans := range []string{"force_custom_plan", "force_generic_plan"} {
		tx, err := db.BeginTx(ctx, pgx.TxOptions{BeginQuery: "BEGIN; SET LOCAL plan_cache_mode = " + plans})
		require.NoError(t, err)
		few := func(name string, step func() error) {
			before := testdb.RowsRead(t, tx)
			assert.NoError(t, step(), name)
			assert.Less(t, testdb.RowsRead(t, tx)-before, 20, "%s, with %s", name, plans)
		}
		var order Order
		few("reserve", func() (err error) { order, _, err = Reserve(ctx, tx, request); return err })
		few("repeat", func() error { _, _, err := Reserve(ctx, tx, request); return err })
		few("find", func() error { _, err := Find(ctx, tx, order.ID, 1); return err })
		few("postpone", func() error { return Postpone(ctx, tx.Conn(), order.ID, time.Second) })
		few("settle", func() error { _, err := Settle(ctx, tx, order.ID, Declined); return err })
		few("settle again", func() error { _, err := Settle(ctx, tx, order.ID, Paid); return err })
		require.NoError(t, tx.Rollback(ctx))
	}
}
