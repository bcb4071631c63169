package drill

import (
	"context"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/labkit/harness/localpg/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

var hideSecret = strings.NewReplacer("top-secret", "***").Replace

// testSession leaves a session open after its statements.
func testSession(t *testing.T, database string, statements ...string) *pgx.Conn {
	conn, err := pgx.Connect(t.Context(), database)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	for _, statement := range statements {
		_, err := conn.Exec(t.Context(), statement)
		require.NoError(t, err)
	}
	return conn
}

func testWatcher(t *testing.T, database string) *sessions {
	s, err := watchSessions(t.Context(), database, hideSecret)
	require.NoError(t, err)
	t.Cleanup(s.stop)
	return s
}

func withUser(t *testing.T, database, user, password string) string {
	parsed, err := url.Parse(database)
	require.NoError(t, err)
	parsed.User = url.UserPassword(user, password)
	return parsed.String()
}

func TestTheWatcherCountsTheOtherClientsOfItsDatabase(t *testing.T) {
	database := pgtest.URL(t)
	testSession(t, pgtest.URL(t), "BEGIN")
	testSession(t, database)
	// The secret lies across the cut.
	start := "SELECT '" + strings.Repeat("é", maxQueryLength-13)
	testSession(t, database, "SET application_name = shop", "BEGIN", start+"top-secret and more'")

	for name, address := range map[string]string{"direct": database, "behind PgBouncer": pgtest.BehindPgBouncer(t, database, 1)} {
		t.Run(name, func(t *testing.T) {
			s := testWatcher(t, address)
			var last sessionSample
			eventually(t, func() bool {
				samples := s.samples()
				last = samples[len(samples)-1]
				return len(samples) > 1 && last.count(sessionActive) == 0
			})
			require.NoError(t, s.err())
			assert.Empty(t, last.blindSpot())
			assert.Equal(t, 1, last.count(sessionIdleInTransaction))
			for _, found := range last.sessions {
				assert.NotEqual(t, sessionsName, found.application)
				if found.state == sessionIdleInTransaction {
					assert.Equal(t, "shop", found.application)
					assert.Equal(t, start+"*** a…", found.query)
					assert.Positive(t, found.inState)
					assert.Greater(t, found.inTransaction, found.inState)
				}
			}
			assert.Positive(t, last.count(sessionIdle))
		})
	}
}

func TestWhatTheWatcherCannotSeeIsNamed(t *testing.T) {
	database := pgtest.URL(t)
	owner := testSession(t, database, "DROP ROLE IF EXISTS watcher", "CREATE ROLE watcher LOGIN PASSWORD 'top-secret'")
	firstSample := func() sessionSample {
		return testWatcher(t, withUser(t, database, "watcher", "top-secret")).samples()[0]
	}

	hidden := firstSample()
	assert.Equal(t, 1, hidden.count(sessionHidden))
	assert.Contains(t, hidden.blindSpot(), "pg_read_all_stats")

	_, err := owner.Exec(t.Context(), "GRANT pg_read_all_stats TO watcher")
	require.NoError(t, err)
	granted := firstSample()
	assert.Len(t, granted.sessions, 1)
	assert.Empty(t, granted.blindSpot())

	_, err = owner.Exec(t.Context(), "SET track_activities = off")
	require.NoError(t, err)
	assert.Contains(t, firstSample().blindSpot(), "track_activities")
}

func TestTheWatcherConnectsAgainAfterAGap(t *testing.T) {
	database := pgtest.URL(t)
	s := testWatcher(t, database)
	testSession(t, database, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()")
	eventually(t, func() bool { return s.err() != nil })
	before := len(s.samples())
	eventually(t, func() bool { return len(s.samples()) > before })
}

func TestTheWatchersErrorsHoldNoPassword(t *testing.T) {
	wrong := withUser(t, pgtest.URL(t), "nobody", "hunter2")
	for address, want := range map[string]string{
		wrong: "password authentication failed",
		"postgres://u:hunter2@127.0.0.1:port/shop": "not a URL",
	} {
		_, err := watchSessions(t.Context(), address, hideSecret)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestOnlyTheURLSaysWhereTheDatabaseIs(t *testing.T) {
	t.Setenv("PGHOST", "127.0.0.2")
	t.Setenv("PGPORT", "1")
	t.Setenv("PGSERVICE", "work")
	t.Setenv("PGPASSWORD", "hunter2")
	t.Setenv("PGOPTIONS", "-c search_path=other")
	config, err := sessionsConfig("postgres://u@127.0.0.1/shop?currentSchema=shop")
	require.NoError(t, err)
	assert.Equal(t, "127.0.0.1", config.Host)
	assert.EqualValues(t, 5432, config.Port)
	assert.Equal(t, "hunter2", config.Password)
	for _, fallback := range config.Fallbacks {
		assert.Equal(t, config.Host, fallback.Host)
		assert.Equal(t, config.Port, fallback.Port)
	}
	assert.Equal(t, map[string]string{"application_name": sessionsName}, config.RuntimeParams)

	for _, address := range []string{"postgres:///shop", "postgres://127.0.0.1/shop?host=127.0.0.2", "postgres://127.0.0.1,127.0.0.2/shop"} {
		_, err := sessionsConfig(address)
		assert.ErrorContains(t, err, "exactly one host", address)
	}
}
