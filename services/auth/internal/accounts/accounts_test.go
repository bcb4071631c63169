package accounts

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/metric/noop"
	"golang.org/x/crypto/bcrypt"

	"headroom/services/labkit/harness/localpg/pgtest"
	"headroom/services/platform/dbpool"
	"headroom/services/platform/gate"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

type neverFull struct{ gate.Limiter }

func (neverFull) RefuseIfFull() error { return nil }

// rig is the service on one connection, with statistics that change only when a test says so.
type rig struct {
	*Service
	t *testing.T
}

func newRig(t *testing.T) rig {
	gates, err := gate.NewRegistry(noop.NewMeterProvider())
	require.NoError(t, err)
	db, err := dbpool.New("auth", dbpool.Config{URL: pgtest.URL(t), Size: 1, AcquireTimeout: time.Minute, StatementTimeout: time.Minute}, gates)
	require.NoError(t, err)
	t.Cleanup(db.Close)
	r := rig{&Service{DB: db, CPU: neverFull{gate.New(gates.Add(gate.Spec{Name: "cpu"}), gate.Config{})}, TTL: func() time.Duration { return time.Hour }}, t}
	schema, err := Migrations.ReadFile("migrations/00001_accounts.sql")
	require.NoError(t, err)
	r.exec(string(schema) + `ALTER TABLE users SET (autovacuum_enabled = off); ALTER TABLE sessions SET (autovacuum_enabled = off)`)
	cheap, err := bcrypt.GenerateFromPassword([]byte("demo"), bcrypt.MinCost)
	require.NoError(t, err)
	r.exec(`UPDATE users SET password_hash = $1`, string(cheap))
	return r
}

func (r rig) exec(statement string, args ...any) {
	require.NoError(r.t, r.DB.Use(r.t.Context(), func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, statement, args...)
		return err
	}))
}

func (r rig) count(query string) (n int) {
	require.NoError(r.t, r.DB.Use(r.t.Context(), func(ctx context.Context, conn *pgx.Conn) error { return conn.QueryRow(ctx, query).Scan(&n) }))
	return n
}

// addSessions adds n sessions that expire about this long from now.
func (r rig) addSessions(n int, after time.Duration) {
	r.exec(`INSERT INTO sessions SELECT uuid_send(gen_random_uuid()), 1, now() + $2::interval + n * interval '1 ms'
		FROM generate_series(1, $1::int) AS n`, n, after)
}

// rowsRead counts the rows and index entries that work has PostgreSQL read.
func (r rig) rowsRead(work func()) int {
	total := func() int {
		r.exec(`SELECT pg_stat_force_next_flush()`)
		return r.count(`SELECT (SELECT sum(seq_tup_read) FROM pg_stat_user_tables) + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes)`)
	}
	before := total()
	work()
	return total() - before
}

// statistics are the states in which ANALYZE may last have seen the sessions.
var statistics = map[string]func(rig){
	"none":        func(rig) {},
	"tiny":        func(r rig) { r.addSessions(1, time.Hour); r.exec(`ANALYZE users, sessions`) },
	"all expired": func(r rig) { r.addSessions(3000, -time.Hour); r.exec(`ANALYZE users, sessions`) },
	"all live":    func(r rig) { r.addSessions(3000, time.Hour); r.exec(`ANALYZE users, sessions`) },
}

func TestEveryRequestReadsByKeyWhateverTheStatistics(t *testing.T) {
	for name, analyze := range statistics {
		t.Run(name, func(t *testing.T) {
			r, ctx := newRig(t), t.Context()
			requests := func() {
				token, err := r.LogIn(ctx, "demo1", "demo")
				require.NoError(t, err)
				session, err := r.Find(ctx, token)
				require.NoError(t, err)
				require.Equal(t, "demo1", session.User)
				require.NoError(t, r.LogOut(ctx, token))
				_, err = r.Find(ctx, token)
				require.ErrorIs(t, err, ErrBadToken)
				_, err = r.LogIn(ctx, "nobody", "demo")
				require.ErrorIs(t, err, ErrBadPassword)
				_, err = r.Mint(ctx, 1)
				require.NoError(t, err)
			}
			analyze(r)
			for range 7 { // PostgreSQL settles on a plan after five runs
				requests()
			}
			r.exec(`INSERT INTO users (name, password_hash) SELECT 'demo-' || n, '' FROM generate_series(1, 3000) AS n`)
			r.exec(`UPDATE users SET password_hash = password_hash WHERE id = 1`) // moves it behind the others
			r.addSessions(3000, time.Hour)
			read := r.rowsRead(requests)
			assert.Positive(t, read)
			assert.Less(t, read, 50)
		})
	}
}

func TestASweepsStatementReadsOneBatchWhateverTheStatistics(t *testing.T) {
	for name, analyze := range statistics {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			analyze(r)
			r.addSessions(2*sweepBatch, time.Hour)
			r.addSessions(4*sweepBatch, -time.Hour)
			var from time.Time
			// In looking for the index's lowest entry, the planner may pass once over the batch before.
			for _, most := range []int{sweepBatch, 2 * sweepBatch} {
				assert.Less(t, r.rowsRead(func() {
					deleted, last, err := r.deleteBatch(t.Context(), from)
					require.NoError(t, err)
					require.Equal(t, sweepBatch, deleted)
					from = last
				}), most+10)
			}
		})
	}
}

func TestOneSweepClearsABacklogAndSparesLiveSessions(t *testing.T) {
	r := newRig(t)
	r.addSessions(5, time.Hour)
	r.addSessions(2*sweepBatch+1, -time.Hour)
	r.exec(`UPDATE sessions SET expires_at = now() - interval '1 hour' WHERE expires_at < now()`) // as when minted together
	require.NoError(t, r.deleteExpired(t.Context()))
	assert.Equal(t, 5, r.count(`SELECT count(*) FROM sessions`))
	assert.Equal(t, 5, r.count(`SELECT count(*) FROM sessions WHERE expires_at > now()`))
}

func TestAnExpiredTokenIsNeitherFoundNorLoggedOut(t *testing.T) {
	r := newRig(t)
	r.TTL = func() time.Duration { return -time.Second }
	token, err := r.LogIn(t.Context(), "demo1", "demo")
	require.NoError(t, err)
	_, err = r.Find(t.Context(), token)
	assert.ErrorIs(t, err, ErrBadToken)
	assert.ErrorIs(t, r.LogOut(t.Context(), token), ErrBadToken)
}
