package sessions

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"headroom/loadtest/internal/drill/record"
)

// ourName is our application_name. A pooler leaves that on a session that it gives to the service next,
// so a drill's sessions are known by ourMark in their last statement.
const (
	ourName = "headroom-drill"
	ourMark = "/* " + ourName + " */"
)

// The states of a session that matter here.
const (
	idleInTransaction = "idle in transaction"
	// hidden belongs to a user whose sessions ours has no right to see.
	hidden = "hidden"
	// untracked has track_activities off.
	untracked = "disabled"
)

// activity is one message with its own transaction, since PgBouncer keeps no setting or prepared
// statement from one transaction to the next. A hidden session has no backend_type either.
const activity = ourMark + `
BEGIN READ ONLY;
SET LOCAL statement_timeout = '2s';
SELECT coalesce(json_agg(s), '[]'), pg_backend_pid(), (
	SELECT split_part(virtualxid, '/', 2) FROM pg_catalog.pg_locks WHERE pid = pg_backend_pid() AND locktype = 'virtualxid'
), (
	SELECT coalesce(to_jsonb(d) -> 'sessions', '0') FROM pg_catalog.pg_stat_database d WHERE datname = current_database()
), json_build_object(
	'max', current_setting('max_connections')::int,
	'reserved', current_setting('superuser_reserved_connections')::int + coalesce(current_setting('reserved_connections', true)::int, 0),
	'used', (SELECT sum(numbackends) FROM pg_catalog.pg_stat_database),
	'own_limit', (SELECT least(nullif(r.rolconnlimit, -1), nullif(d.datconnlimit, -1)) FROM pg_catalog.pg_roles r, pg_catalog.pg_database d
		WHERE r.rolname = session_user AND d.datname = current_database() AND NOT r.rolsuper)
) FROM (
	SELECT usename AS "user", application_name AS application,
		CASE WHEN state IS NULL AND query = '<insufficient privilege>' THEN 'hidden'
			WHEN state LIKE 'idle in transaction%' THEN 'idle in transaction'
			ELSE state END AS state,
		extract(epoch FROM clock_timestamp() - state_change) AS in_state,
		extract(epoch FROM clock_timestamp() - xact_start) AS in_transaction,
		wait_event_type = 'Lock' AS waits_for_lock,
		CASE WHEN xact_start IS NOT NULL THEN query END AS query
	FROM pg_catalog.pg_stat_activity
	WHERE datname = current_database() AND usesysid IS NOT NULL
		AND coalesce(backend_type, 'client backend') = 'client backend'
		AND pid <> pg_backend_pid() AND coalesce(query, '') NOT LIKE '` + ourMark + `%'
) s;
COMMIT`

// A session is one row of activity. Its times are in seconds.
type session struct {
	User, Application, State, Query string
	InState                         float64  `json:"in_state"`
	InTransaction                   *float64 `json:"in_transaction"`
	WaitsForLock                    bool     `json:"waits_for_lock"`
}

func (s session) program() program { return program{s.User, s.Application} }

// A reading is the answer to activity, and when it was asked for.
type reading struct {
	record.Span
	sessions []session
	pooled   bool
	// backend is the process that answered, and transaction counts that process's transactions.
	backend, transaction int
	// opened counts the sessions that the database has ever had. It stays 0 before PostgreSQL 14.
	opened int
	server server
}

// server has the limits on connections, and how many all databases have now.
type server struct {
	Max, Reserved, Used int
	OwnLimit            int `json:"own_limit"`
}

func (s server) free() int { return s.Max - s.Reserved - s.Used }

func (w *Watcher) query(ctx context.Context) (found reading, err error) {
	ctx, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	if w.conn == nil {
		if w.conn, err = pgconn.ConnectConfig(ctx, w.config); err != nil {
			return found, err
		}
	}
	found.From = w.clock()
	results, err := w.conn.Exec(ctx, activity).ReadAll()
	if found.To = w.clock(); err != nil {
		return found, err
	}
	selected := slices.IndexFunc(results, func(r *pgconn.Result) bool { return len(r.Rows) == 1 && len(r.Rows[0]) == 5 })
	if selected < 0 {
		return found, errors.New("pg_stat_activity gave no answer")
	}
	row := results[selected].Rows[0]
	for i, into := range []any{&found.sessions, &found.backend, &found.transaction, &found.opened, &found.server} {
		err = errors.Join(err, json.Unmarshal(row[i], into))
	}
	// A pooler makes up the process id that it tells a client.
	found.pooled = uint32(found.backend) != w.conn.PID()
	return found, err
}

func (w *Watcher) disconnect() {
	if w.conn == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = w.conn.Close(ctx) // the socket is closed either way
	w.conn = nil
}
