package order

import (
	"context"
	"os"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/labkit/harness/localpg/pgtest"
	"headroom/services/order/internal/store"
	"headroom/services/platform/dbpool"
)

// contents runs the statements, and then counts and digests the shop's rows.
func contents(t *testing.T, url, statements string) (counts, digest string) {
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer conn.Close(context.Background())
	_, err = conn.Exec(t.Context(), statements)
	require.NoError(t, err)
	require.NoError(t, conn.QueryRow(t.Context(), `SELECT
		format('%s products, %s orders', (SELECT count(*) FROM products), (SELECT count(*) FROM orders)),
		md5(concat((SELECT array_agg(p ORDER BY sku) FROM products p),
			(SELECT array_agg((id, user_id, status, total_cents) ORDER BY id) FROM orders),
			(SELECT array_agg(i ORDER BY order_id, sku) FROM order_items i)))`).Scan(&counts, &digest))
	return counts, digest
}

func TestSamplesAreSeededOnceAndOnlyOnRequest(t *testing.T) {
	fresh, released := pgtest.URL(t), pgtest.URL(t)
	require.NoError(t, dbpool.Migrate(t.Context(), "order", dbpool.Config{URL: fresh}, store.Migrations))
	counts, _ := contents(t, fresh, "")
	require.Equal(t, "0 products, 0 orders", counts)

	var replicas sync.WaitGroup
	for range 3 {
		replicas.Go(func() { assert.NoError(t, SeedSamples(t.Context(), fresh)) })
	}
	replicas.Wait()
	counts, seeded := contents(t, fresh, "")
	assert.Equal(t, "1000 products, 100 orders", counts)

	require.NoError(t, dbpool.Migrate(t.Context(), "order", dbpool.Config{URL: released}, os.DirFS("testdata/release")))
	_, asReleased := contents(t, released, "")
	assert.Equal(t, asReleased, seeded)

	for _, url := range []string{fresh, released} {
		_, before := contents(t, url, `UPDATE products SET stock = 3 WHERE sku = 'SKU-1'; DELETE FROM products WHERE sku = 'SKU-1000'`)
		require.NoError(t, SeedSamples(t.Context(), url))
		_, after := contents(t, url, "")
		assert.Equal(t, before, after)
	}
}
