package dbpool

import (
	"context"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/platform/gate"
	"headroom/services/platform/testdb"
)

func TestAURLAloneGivesAWorkingPool(t *testing.T) {
	url := testdb.URL(t)
	want := Config{
		URL: url, Size: 32, AcquireTimeout: defaults.AcquireTimeout, Lifetime: defaults.Lifetime, MigrationWait: 30 * time.Second,
		StatementTimeout: defaults.StatementTimeout, ValidationTimeout: defaults.ValidationTimeout,
	}
	assert.Equal(t, want, Config{URL: url}.withDefaults())
	assert.Equal(t, want, Config{URL: url, AcquireTimeout: -1, Size: -1, MinIdle: -1, Lifetime: -1}.withDefaults())

	p := open(t, Config{URL: url, AcquireTimeout: ample})
	assert.Equal(t, 1500, number(t, p, "SELECT setting::int FROM pg_settings WHERE name = 'statement_timeout'"))
}

func TestWhatHasNoDefaultIsNamed(t *testing.T) {
	t.Setenv("PGHOST", "")
	_, err := New("test", Config{}, newGates(t))
	assert.ErrorContains(t, err, "the database URL: is required")
	_, err = New("test", Config{}, nil)
	assert.ErrorContains(t, err, "gate.Registry")
}

func TestAPoolReportsUnderTheNameOfItsGate(t *testing.T) {
	p := newPool(t, func(c *Config) { c.Name = "replica" })
	var rejection *gate.Rejection
	require.ErrorAs(t, exec(t.Context(), p, "SELECT pg_terminate_backend(pg_backend_pid())"), &rejection)
	assert.Equal(t, "replica", rejection.Resource)
}

func TestATransactionTakesOptions(t *testing.T) { assertOptionsApply(t, newPool(t)) }

func assertOptionsApply(t *testing.T, p *Pool) {
	t.Helper()
	var got string
	assert.NoError(t, p.TxWith(t.Context(), pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(ctx context.Context, tx pgx.Tx) error {
		return tx.QueryRow(ctx, `SELECT concat_ws(', ', current_setting('transaction_isolation'), current_setting('transaction_read_only'),
			current_setting('statement_timeout') <> '0')`).Scan(&got)
	}))
	assert.Equal(t, "repeatable read, on, t", got)
}
