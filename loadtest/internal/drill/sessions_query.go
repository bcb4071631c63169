package drill

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"headroom/services/labkit/harness/localpg"
)

// sessionsName is our application_name.
const sessionsName = "headroom-drill"

// maxQueryLength is how many characters of a statement are kept.
const maxQueryLength = 300

// sessionsQuery is one message with its own transaction, since PgBouncer keeps no setting or prepared
// statement from one transaction to the next. A hidden session has no backend_type either.
const sessionsQuery = `
BEGIN READ ONLY;
SET LOCAL statement_timeout = '2s';
SELECT coalesce(json_agg(s), '[]') FROM (
	SELECT pid, usename AS "user", application_name AS application,
		CASE WHEN state IS NULL AND query = '<insufficient privilege>' THEN 'hidden'
			WHEN state LIKE 'idle in transaction%' THEN 'idle in transaction'
			WHEN state IN ('idle', 'disabled') THEN state
			ELSE 'active' END AS state,
		extract(epoch FROM clock_timestamp() - state_change) AS in_state,
		extract(epoch FROM clock_timestamp() - xact_start) AS in_transaction,
		wait_event_type = 'Lock' AS waits_for_lock,
		CASE WHEN state LIKE 'idle in transaction%' THEN query END AS query
	FROM pg_catalog.pg_stat_activity
	WHERE datname = current_database() AND usesysid IS NOT NULL
		AND coalesce(backend_type, 'client backend') = 'client backend'
		AND pid <> pg_backend_pid() AND application_name IS DISTINCT FROM '` + sessionsName + `'
) s;
COMMIT`

// sessionsConfig connects to the URL's one host. Of the PG variables it takes only PGPASSWORD, and it
// removes them all from this process, since they may describe another server.
func sessionsConfig(databaseURL string) (*pgconn.Config, error) {
	password := os.Getenv("PGPASSWORD")
	localpg.ClearEnvironment()
	// The errors of both parsers quote the URL, with its password.
	parsed, urlErr := url.Parse(databaseURL)
	config, configErr := pgconn.ParseConfig(databaseURL)
	if urlErr != nil || configErr != nil {
		return nil, errors.New("database is not a URL that PostgreSQL accepts: check its port and its options")
	}
	host := parsed.Hostname()
	if socket := parsed.Query().Get("host"); host == "" && strings.HasPrefix(socket, "/") {
		host = socket
	}
	elsewhere := func(f *pgconn.FallbackConfig) bool { return f.Host != host }
	if host == "" || config.Host != host || slices.ContainsFunc(config.Fallbacks, elsewhere) {
		return nil, errors.New("database must name exactly one host, as in postgres://user@127.0.0.1:5432/shop")
	}
	if _, given := parsed.User.Password(); !given && !parsed.Query().Has("password") {
		config.Password = cmp.Or(password, config.Password)
	}
	// PgBouncer refuses most other parameters, and PostgreSQL refuses a JDBC driver's.
	config.RuntimeParams = map[string]string{"application_name": sessionsName}
	config.ValidateConnect = nil
	return config, nil
}

func (s *sessions) read(ctx context.Context) (_ []session, err error) {
	ctx, cancel := context.WithTimeout(ctx, sessionsWithin)
	defer cancel()
	if s.conn == nil {
		if s.conn, err = pgconn.ConnectConfig(ctx, s.config); err != nil {
			return nil, err
		}
	}
	results, err := s.conn.Exec(ctx, sessionsQuery).ReadAll()
	if err != nil {
		return nil, err
	}
	selected := slices.IndexFunc(results, func(r *pgconn.Result) bool { return len(r.Rows) == 1 && len(r.Rows[0]) == 1 })
	if selected < 0 {
		return nil, errors.New("pg_stat_activity gave no answer")
	}
	var rows []struct {
		PID                      int
		User, Application, Query string
		State                    sessionState
		InState                  float64 `json:"in_state"`
		InTransaction            float64 `json:"in_transaction"`
		WaitsForLock             bool    `json:"waits_for_lock"`
	}
	if err := json.Unmarshal(results[selected].Rows[0][0], &rows); err != nil {
		return nil, err
	}
	found := make([]session, len(rows))
	for i, row := range rows {
		found[i] = session{
			pid: row.PID, user: row.User, application: row.Application, state: row.State,
			inState:       time.Duration(row.InState * float64(time.Second)),
			inTransaction: time.Duration(row.InTransaction * float64(time.Second)),
			waitsForLock:  row.WaitsForLock,
			// Half a secret would not be recognised, so the cut comes second.
			query: cutQuery(s.redact(row.Query)),
		}
	}
	return found, nil
}

func cutQuery(query string) string {
	if characters := []rune(query); len(characters) > maxQueryLength {
		return string(characters[:maxQueryLength]) + "…"
	}
	return query
}

func (s *sessions) disconnect() {
	if s.conn == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = s.conn.Close(ctx) // the socket is closed either way
	s.conn = nil
}
