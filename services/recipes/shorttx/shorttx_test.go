package shorttx_test

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/labkit/harness/localpg/pgtest"
	"headroom/services/recipes/shorttx"
)

//go:embed schema.sql
var schema string

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// shop returns a pool of two connections, and a stock of 20.
func shop(t *testing.T) *pgxpool.Pool {
	url := pgtest.URL(t) + "&pool_max_conns=2"
	t.Setenv("DATABASE_URL", url)
	db, err := pgxpool.New(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(db.Close)
	_, err = db.Exec(t.Context(), schema+"INSERT INTO stock VALUES ('tea', 20)")
	require.NoError(t, err)
	return db
}

func books(t *testing.T, db *pgxpool.Pool) (text string) {
	require.NoError(t, db.QueryRow(t.Context(), `SELECT format('%s left, %s pending, %s paid', (SELECT units FROM stock),
		count(*) FILTER (WHERE status = 'pending'), count(*) FILTER (WHERE status = 'paid')) FROM orders`).Scan(&text))
	return text
}

// chargeTogether returns once a checkout for each id is in its charge. finish gives them all the answer.
func chargeTogether(ctx context.Context, t *testing.T, db *pgxpool.Pool, ids []string) (finish func(approved bool)) {
	var charging, done sync.WaitGroup
	answers := make(chan bool, len(ids))
	for _, id := range ids {
		charging.Add(1)
		done.Go(func() {
			arrive := sync.OnceFunc(charging.Done)
			defer arrive()
			_, err := shorttx.Checkout(ctx, db, id, "tea", func(ctx context.Context, key string) (bool, error) {
				assert.Equal(t, id, key)
				arrive()
				approved := <-answers
				return approved, ctx.Err()
			})
			assert.NoError(t, err)
		})
	}
	charging.Wait()
	return func(approved bool) {
		for range ids {
			answers <- approved
		}
		done.Wait()
	}
}

func TestTwentyChargesHoldNoConnectionAndAreRecordedAfterTheirCallersLeave(t *testing.T) {
	db := shop(t)
	var ids []string
	for i := range 20 {
		ids = append(ids, fmt.Sprint(i))
	}
	ctx, leave := context.WithCancel(t.Context())
	finish := chargeTogether(ctx, t, db, ids)
	assert.Zero(t, db.Stat().AcquiredConns())
	assert.Equal(t, "0 left, 20 pending, 0 paid", books(t, db))
	leave()
	finish(true)

	// A nil charge would panic: none of these reaches it.
	_, err := shorttx.Checkout(ctx, db, "too late", "tea", nil)
	assert.ErrorIs(t, err, context.Canceled)
	_, err = shorttx.Checkout(t.Context(), db, "one too many", "tea", nil)
	assert.ErrorContains(t, err, "in_stock")
	status, err := shorttx.Checkout(t.Context(), db, "0", "tea", nil)
	assert.NoError(t, err)
	assert.Equal(t, "paid", status)
	assert.Equal(t, "0 left, 0 pending, 20 paid", books(t, db))
	assert.LessOrEqual(t, db.Stat().NewConnsCount(), int64(2), "no connection was destroyed")
}

func TestAnUnknownOutcomeKeepsItsStockAndRepeatsGiveItBackOnce(t *testing.T) {
	db := shop(t)
	_, err := shorttx.Checkout(t.Context(), db, "a", "tea", func(context.Context, string) (bool, error) {
		return false, context.DeadlineExceeded
	})
	assert.ErrorIs(t, err, context.DeadlineExceeded)
	finish := chargeTogether(t.Context(), t, db, []string{"a", "a", "a"})
	assert.Equal(t, "19 left, 1 pending, 0 paid", books(t, db))
	finish(false)
	assert.Equal(t, "20 left, 0 pending, 0 paid", books(t, db))
}

func TestTheExampleSellsOne(t *testing.T) {
	db := shop(t)
	Example()
	assert.Equal(t, "19 left, 0 pending, 1 paid", books(t, db))
}
