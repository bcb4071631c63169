package recipes_test

import (
	"context"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/labkit/harness/localpg/pgtest"
	"headroom/services/recipes/config/freshconnections"
	"headroom/services/recipes/config/oneconnection"
	"headroom/services/recipes/config/poolsize"
	"headroom/services/recipes/config/replicashare"
	"headroom/services/recipes/config/twopools"
)

func openPool(t *testing.T, url string, set func(*pgxpool.Config)) *pgxpool.Pool {
	config, err := pgxpool.ParseConfig(url)
	require.NoError(t, err)
	set(config)
	db, err := pgxpool.NewWithConfig(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(db.Close)
	return db
}

func TestEachPoolHasItsSize(t *testing.T) {
	url := pgtest.URL(t)
	for size, set := range map[int32]func(*pgxpool.Config){64: twopools.SetPool, 8: poolsize.Set, 20: replicashare.SetPool} {
		assert.Equal(t, size, openPool(t, url, set).Stat().MaxConns())
	}
}

func TestAnOrderNeedsOnlyOneConnection(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	db := openPool(t, pgtest.URL(t), func(config *pgxpool.Config) { config.MaxConns = 1 })
	_, err := db.Exec(ctx, `CREATE TABLE prices AS SELECT 'tea' AS sku, 450 AS cents; CREATE TABLE orders (sku text, cents int)`)
	require.NoError(t, err)
	require.Error(t, oneconnection.Order(ctx, db, "no such product"))
	require.NoError(t, oneconnection.Order(ctx, db, "tea"))
	var total int
	require.NoError(t, db.QueryRow(ctx, `SELECT sum(cents) FROM orders`).Scan(&total))
	assert.Equal(t, 450, total)
}

func TestADroppedConnectionIsNotLent(t *testing.T) {
	url := pgtest.URL(t)
	pools := map[string]*pgxpool.Pool{}
	for name, set := range map[string]func(*pgxpool.Config){
		"neither": func(*pgxpool.Config) {}, "retire": freshconnections.Retire, "ping": freshconnections.Ping,
	} {
		pools[name] = openPool(t, url, func(config *pgxpool.Config) {
			config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
			config.ConnConfig.RuntimeParams["application_name"] = "dropped"
			set(config)
		})
		_, err := pools[name].Exec(t.Context(), `SET idle_session_timeout = '2s'`)
		require.NoError(t, err)
	}
	observer := openPool(t, url, func(*pgxpool.Config) {})
	require.Eventually(t, func() bool {
		var open int
		err := observer.QueryRow(t.Context(), `SELECT count(*) FROM pg_stat_activity
			WHERE application_name = 'dropped' AND datname = current_database()`).Scan(&open)
		return err == nil && open == 0
	}, time.Minute, 50*time.Millisecond)

	for name, db := range pools {
		_, err := db.Exec(t.Context(), `SELECT 1`)
		assert.Equal(t, name == "neither", err != nil, "%s: %v", name, err)
	}
}
