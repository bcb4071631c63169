package dbrelay

import (
	"context"
	"net"
	"os"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/stats"
	"headroom/services/labkit/harness/localpg/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// relayed returns a relay to a new database, which has room for spare connections, and a way to connect through it.
func relayed(t *testing.T, spare int) (*Relay, func() (*pgconn.PgConn, error)) {
	config, err := pgconn.ParseConfig(pgtest.URL(t))
	require.NoError(t, err)
	server := net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port)))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	dial := func(ctx context.Context) (net.Conn, error) { return new(net.Dialer).DialContext(ctx, "tcp", server) }
	r := Serve([]net.Listener{listener}, dial, record.StartClock(), func() (int, record.Time, bool) { return spare, 0, true })
	t.Cleanup(r.Close)
	config.Port, config.Fallbacks = uint16(listener.Addr().(*net.TCPAddr).Port), nil
	config.TLSConfig = nil
	return r, func() (*pgconn.PgConn, error) { return pgconn.ConnectConfig(t.Context(), config) }
}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, time.Millisecond)
}

func ends(r *Relay) []record.End {
	return stats.Each(r.Log().Trips, func(trip record.Trip) record.End { return trip.End })
}

func TestAHoldLetsAConnectionLogInAndKeepsItsStatementUntilTheRelease(t *testing.T) {
	r, connect := relayed(t, 10)
	r.Set(Behaviour{Watch: true, Hold: true})
	var answered atomic.Int64
	for range 3 {
		conn, err := connect()
		require.NoError(t, err)
		go func() {
			if _, err := conn.Exec(t.Context(), "SELECT 1").ReadAll(); err == nil {
				answered.Add(1)
			}
		}()
	}
	eventually(t, func() bool { return len(ends(r)) == 3 })
	assert.Equal(t, []record.End{record.InFlight, record.InFlight, record.InFlight}, ends(r))
	assert.Zero(t, answered.Load())

	r.Set(Behaviour{Watch: true})
	eventually(t, func() bool { return answered.Load() == 3 })
	assert.Equal(t, []record.End{record.Answered, record.Answered, record.Answered}, ends(r))
}

func TestAStatementWhoseClientLeftDuringAHangNeverRuns(t *testing.T) {
	r, connect := relayed(t, 10)
	conn, err := connect()
	require.NoError(t, err)
	r.Set(Behaviour{Watch: true, Hang: true})
	conn.Exec(t.Context(), "CREATE TABLE late ()")
	eventually(t, func() bool { return len(ends(r)) == 1 })
	require.NoError(t, conn.Conn().Close())
	eventually(t, func() bool { return ends(r)[0] == record.HungUp })

	r.Set(Behaviour{})
	conn, err = connect()
	require.NoError(t, err)
	assert.NoError(t, conn.Exec(t.Context(), "CREATE TABLE late ()").Close())
}

func TestTheRelayTakesNoMoreConnectionsThanTheServerCanSpare(t *testing.T) {
	r, connect := relayed(t, 2)
	first, err := connect()
	require.NoError(t, err)
	_, err = connect()
	require.NoError(t, err)

	_, err = connect()
	require.Error(t, err)
	assert.Equal(t, record.Never, r.Log().Connections[2].Admitted)

	require.NoError(t, first.Close(t.Context()))
	_, err = connect()
	assert.NoError(t, err)
}

func TestDownEndsOldAndNewConnectionsAndBreakSparesTheFirstStatement(t *testing.T) {
	r, connect := relayed(t, 10)
	conn, err := connect()
	require.NoError(t, err)
	r.Set(Behaviour{Down: true})
	require.Error(t, conn.Exec(t.Context(), "SELECT 1").Close())
	_, err = connect()
	require.Error(t, err)

	r.Set(Behaviour{Break: 1})
	conn, err = connect()
	require.NoError(t, err)
	require.NoError(t, conn.Exec(t.Context(), "SELECT 1").Close())
	require.Error(t, conn.Exec(t.Context(), "SELECT 2").Close())
	assert.Equal(t, []record.End{record.Failed}, ends(r))
}
