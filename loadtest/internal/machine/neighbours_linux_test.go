package machine

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"headroom/services/labkit/harness/localpg/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestASharedServerReportsTheTimeOfBackendsThatItNeverShowed(t *testing.T) {
	url := pgtest.URL(t)
	server, disconnect := Postgres(t.Context(), url)
	defer disconnect()
	before, err := server(t.Context())
	require.NoError(t, err)

	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	var backend process
	for backend.used < 0.3 {
		_, err := conn.Exec(t.Context(), `SELECT count(*) FROM generate_series(1, 300000)`)
		require.NoError(t, err)
		backend, err = readProcess(int(conn.PgConn().PID()))
		require.NoError(t, err)
	}
	require.NoError(t, conn.Close(t.Context()))
	require.Eventually(t, func() bool { _, err := readProcess(backend.pid); return err != nil }, time.Minute, 10*ms)

	after, err := server(t.Context())
	require.NoError(t, err)
	require.GreaterOrEqual(t, after-before, backend.used-0.02)
}

func TestANeighboursTimeIsNotOutsideLoad(t *testing.T) {
	start := time.Now()
	everything := func(context.Context) (float64, error) {
		cpu, err := ReadCPU()
		return cpu.total, err
	}
	monitor, err := Start(t.Context(), everything)
	require.NoError(t, err)
	time.Sleep(readEvery)
	c := monitor.Stop(start)
	require.GreaterOrEqual(t, len(c.CPU), 2)
	require.Less(t, c.OutsideCPU(), outsideShare)
}
