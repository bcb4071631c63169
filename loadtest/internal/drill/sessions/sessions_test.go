package sessions

import (
	"context"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/drill/secret"
	"headroom/services/labkit/harness/localpg/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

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

func withUser(t *testing.T, database, user, password string) string {
	parsed, err := url.Parse(database)
	require.NoError(t, err)
	parsed.User = url.UserPassword(user, password)
	return parsed.String()
}

func watch(t *testing.T, database string) (*Watcher, error) {
	config, err := pgconn.ParseConfig(database)
	require.NoError(t, err)
	w, err := Watch(t.Context(), config, record.StartClock(), new(secret.Set).With("top-secret"))
	if err == nil {
		t.Cleanup(w.Stop)
	}
	return w, err
}

func testWatcher(t *testing.T, database string) *Watcher {
	w, err := watch(t, database)
	require.NoError(t, err)
	return w
}

func TestTheWatcherCountsTheProgramsThatWorkInItsDatabase(t *testing.T) {
	for _, pooled := range []bool{false, true} {
		database := pgtest.URL(t)
		address := database
		if pooled {
			address = pgtest.BehindPgBouncer(t, database, 1)
		}
		testSession(t, database, "SET application_name = psql", "BEGIN")
		time.Sleep(50 * time.Millisecond) // so that it is clearly from before the drill
		w := testWatcher(t, address)
		testSession(t, pgtest.URL(t), "BEGIN")
		testSession(t, database, "SET application_name = shop")
		testSession(t, database, "SET application_name = shop", "BEGIN", "SELECT length('top-secret')")

		var last record.Sample
		require.Eventually(t, func() bool {
			last, _ = w.Read(t.Context())
			return last.Waiting > 0
		}, time.Minute, 10*time.Millisecond)
		assert.Equal(t, 2, last.Sessions())
		require.Len(t, last.Transactions, 1)
		assert.Equal(t, "SELECT length(?)", last.Transactions[0].Statement)
		assert.Less(t, last.Transactions[0].Began, last.Transactions[0].IdleSince)
		assert.Equal(t, pooled, w.Log().Pooled)
		assert.Empty(t, w.Log().Hidden+w.Log().Trouble)
	}
}

func TestAUseThatLeavesNoSessionToSeeIsCounted(t *testing.T) {
	database := pgtest.URL(t)
	for _, address := range []string{database, pgtest.BehindPgBouncer(t, database, 1)} {
		w := testWatcher(t, address)
		for range 5 {
			require.NoError(t, testSession(t, address, "SELECT 1").Close(t.Context()))
		}
		require.Eventually(t, func() bool { return w.Log().Unseen >= 5 }, time.Minute, 10*time.Millisecond)
		w.Stop()
	}
}

func TestATransactionIsSeenInASessionThatAPoolerTookFromTheWatcher(t *testing.T) {
	address := pgtest.BehindPgBouncer(t, pgtest.URL(t), 2)
	w := testWatcher(t, address)
	testSession(t, address, "BEGIN", "SELECT 1")
	sample, err := w.Read(t.Context())
	require.NoError(t, err)
	assert.Len(t, sample.Transactions, 1)
}

func TestAStatementKeepsNoLiteralAndIsNoneIfItIsRoutine(t *testing.T) {
	w := &Watcher{secrets: new(secret.Set)}
	for query, want := range map[string]string{
		"UPDATE t1 SET password = 90210, api_keys = ARRAY[4711, 'k''1'] WHERE id = $1": "UPDATE t1 SET password = ?, api_keys = ARRAY[?, ?] WHERE id = $1",
		"INSERT INTO \"T\" /* ann */ VALUES ($q$a b$q$, $$c$$, -1.5e3) -- bob":         `INSERT INTO "T" VALUES (?, ?, ?)`,
		"SELECT a\n  FROM t WHERE b = 'cut off in the mid":                             "SELECT a FROM t WHERE b = ?",
		"SELECT a FROM t WHERE b = $$cut off in the mid":                               "SELECT a FROM t WHERE b = ?",
		"BEGIN; UPDATE t SET a = 1":                                                    "BEGIN; UPDATE t SET a = ?",
		"begin isolation level read committed":                                         "",
		"BEGIN; SET LOCAL role = 'x'":                                                  "",
		"SAVEPOINT s1":                                                                 "",
		"SELECT 1":                                                                     "",
	} {
		assert.Equal(t, want, w.statement(query))
	}
	assert.Regexp(t, `^SELECT o.column_name, .* … FROM orders o$`, w.statement("SELECT "+strings.Repeat("o.column_name, ", 40)+"o.id\nFROM orders o"))
	assert.NotContains(t, w.statement(`SELECT E'a\'hunter', x'1F', 0xBEEF`), "hunter")
}

func TestSessionsThatCannotBeSeenAreNamedAndTheOthersCounted(t *testing.T) {
	database := pgtest.URL(t)
	owner := testSession(t, database, "DROP ROLE IF EXISTS watcher", "CREATE ROLE watcher LOGIN PASSWORD 'top-secret'")
	asWatcher := withUser(t, database, "watcher", "top-secret")
	w := testWatcher(t, asWatcher)
	testSession(t, asWatcher, "SELECT 1")
	sample, err := w.Read(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 1, sample.Sessions())
	assert.Contains(t, w.Log().Hidden, "pg_read_all_stats")

	_, err = owner.Exec(t.Context(), "GRANT pg_read_all_stats TO watcher")
	require.NoError(t, err)
	assert.Empty(t, testWatcher(t, asWatcher).Log().Hidden)

	_, err = owner.Exec(t.Context(), "SET track_activities = off")
	require.NoError(t, err)
	assert.Contains(t, testWatcher(t, asWatcher).Log().Hidden, "track_activities")
}

func TestTheWatcherConnectsAgainAfterAGap(t *testing.T) {
	database := pgtest.URL(t)
	w := testWatcher(t, database)
	testSession(t, database, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()")
	require.Eventually(t, func() bool { return w.Log().Trouble != "" }, time.Minute, 10*time.Millisecond)
	before := len(w.Log().Samples)
	require.Eventually(t, func() bool { return len(w.Log().Samples) > before }, time.Minute, 10*time.Millisecond)
}

func TestTheWatchersErrorHoldsNoPassword(t *testing.T) {
	_, err := watch(t, withUser(t, pgtest.URL(t), "nobody", "hunter2"))
	require.ErrorContains(t, err, "password authentication failed")
	assert.NotContains(t, err.Error(), "hunter2")
}
