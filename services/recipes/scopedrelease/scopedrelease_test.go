package scopedrelease_test

import (
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/labkit/harness/localpg/pgtest"
	"headroom/services/recipes/scopedrelease"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// poolOfOne has the pending order 1, and an event of order 2 that cannot be read as a string.
func poolOfOne(t *testing.T, adjust func(*pgxpool.Config)) *pgxpool.Pool {
	config, err := pgxpool.ParseConfig(pgtest.URL(t))
	require.NoError(t, err)
	config.MaxConns = 1
	adjust(config)
	db, err := pgxpool.NewWithConfig(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() {
		if !t.Failed() { // Close would wait for ever for a leaked connection
			db.Close()
		}
	})
	_, err = db.Exec(t.Context(), `CREATE TABLE orders AS SELECT 1::bigint AS id, 'pending' AS status;
		CREATE TABLE order_events AS SELECT 2::bigint AS order_id, NULL::text AS event`)
	require.NoError(t, err)
	return db
}

type writer func(text string)

func (w writer) Write(p []byte) (int, error) {
	w(string(p))
	return len(p), nil
}

func TestTheConnectionComesBackAfterAReturnAnErrorAndAPanic(t *testing.T) {
	ctx, db := t.Context(), poolOfOne(t, func(*pgxpool.Config) {})
	isBack := func() { // a broken connection is destroyed in the background
		t.Helper()
		require.Eventually(t, func() bool { return db.Stat().AcquiredConns() == 0 }, time.Minute, time.Millisecond)
	}

	require.NoError(t, scopedrelease.MarkPaid(ctx, db, 1))
	isBack()
	require.ErrorIs(t, scopedrelease.MarkPaid(ctx, db, 1), scopedrelease.ErrNotPending)
	isBack()
	_, err := scopedrelease.Events(ctx, db, 2)
	require.ErrorContains(t, err, "NULL")
	isBack()
	require.Panics(t, func() { _ = scopedrelease.Export(ctx, db, writer(func(string) { panic("a bug") })) })
	isBack()

	events, err := scopedrelease.Events(ctx, db, 1)
	require.NoError(t, err)
	assert.Equal(t, []string{"paid"}, events)
	var file strings.Builder
	require.NoError(t, scopedrelease.Export(ctx, db, &file))
	assert.Equal(t, "1,paid\n", file.String())
}

func TestTheReportNamesTheLineThatKeptAConnectionAndNoOther(t *testing.T) {
	reports := make(chan string, 8)
	db := poolOfOne(t, func(config *pgxpool.Config) {
		log := slog.New(slog.NewTextHandler(writer(func(text string) { reports <- text }), nil))
		scopedrelease.ReportLeaks(config, time.Second, log)
	})
	_, _, line, _ := runtime.Caller(0)
	returned, err := db.Acquire(t.Context())
	require.NoError(t, err)
	returned.Release()
	kept, err := db.Acquire(t.Context())
	require.NoError(t, err)
	defer kept.Release()

	for report := ""; !strings.Contains(report, fmt.Sprintf("scopedrelease_test.go:%d ", line+4)); {
		select {
		case report = <-reports:
			assert.NotContains(t, report, fmt.Sprintf("scopedrelease_test.go:%d ", line+1))
		case <-time.After(time.Minute):
			require.FailNow(t, "no report names the line")
		}
	}
	assert.EqualValues(t, 1, db.Stat().AcquiredConns(), "a report takes nothing back")
}

func TestTheExampleRuns(t *testing.T) {
	db := poolOfOne(t, func(*pgxpool.Config) {})
	t.Setenv("DATABASE_URL", db.Config().ConnString())
	assert.NotPanics(t, Example)
}
