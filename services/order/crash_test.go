package order

import (
	"context"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/labkit/harness/freeport"
	"headroom/services/labkit/harness/localpg"
	"headroom/services/labkit/harness/procgroup"
	"headroom/services/order/internal/store"
)

// reserve returns a new order's id, and its transaction, which is still open.
func reserve(t *testing.T, url string) (int64, pgx.Tx) {
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	tx, err := conn.Begin(t.Context())
	require.NoError(t, err)
	request, err := store.NewRequest(1, "", []store.Line{{SKU: "SKU-1", Quantity: 1}})
	require.NoError(t, err)
	order, _, err := store.Reserve(t.Context(), tx, request)
	require.NoError(t, err)
	return order.ID, tx
}

func TestAnIDThatTheDatabaseForgetsIsNotGivenToAnotherOrder(t *testing.T) {
	ctx := t.Context()
	group, err := procgroup.New()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, group.Close()) })
	port, err := freeport.Reserve(1)
	require.NoError(t, err)
	t.Cleanup(port.Release)
	cluster, err := localpg.Init(ctx, group, localpg.Options{Dir: filepath.Join(group.TempDir(), "postgres"), Scratch: true})
	require.NoError(t, err)
	server, err := cluster.Start(ctx, port.Ports[0], nil, "--wal_writer_delay=10s", "--autovacuum=off")
	require.NoError(t, err)
	url := server.URL("postgres")
	require.NoError(t, SeedSamples(ctx, url))
	// A replica that lags is a copy of the database as it was.
	require.NoError(t, server.Exec(ctx, "template1", "CREATE DATABASE lagging TEMPLATE postgres"))
	require.NoError(t, server.Exec(ctx, "postgres", "CHECKPOINT"))

	lost, tx := reserve(t, url)
	_ = server.Child.Stop(syscall.SIGQUIT, time.Minute) // every process exits at once, and writes nothing
	require.Error(t, tx.Commit(ctx))
	server, err = cluster.Start(ctx, port.Ports[0], nil)
	require.NoError(t, err)
	next, tx := reserve(t, url)
	require.NoError(t, tx.Commit(ctx))
	assert.Greater(t, next, lost, "after a crash")

	promoted, _ := reserve(t, server.URL("lagging"))
	assert.Greater(t, promoted, next, "after a failover")
	assert.Less(t, promoted, int64(1)<<53, "JavaScript reads it exactly")
}
