package dbpool

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/platform/gate"
)

func newPoolWithTable(t *testing.T, adjust ...func(*Config)) *Pool {
	t.Helper()
	p := newPool(t, adjust...)
	require.NoError(t, exec(t.Context(), p, "CREATE TABLE items (n int UNIQUE DEFERRABLE INITIALLY DEFERRED)"))
	return p
}

func insert(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, "INSERT INTO items VALUES ($1)", 1)
	return err
}

func TestACallerWhoLeavesMidQueryCostsNoConnection(t *testing.T) {
	p := newPool(t)
	before := backend(t, p)
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	err := p.Use(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		time.AfterFunc(20*time.Millisecond, leave)
		_, err := conn.Exec(ctx, "SELECT pg_sleep(0.1)")
		<-ctx.Done()
		return errors.Join(err, ctx.Err())
	})
	assert.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, before, backend(t, p))
}

func TestACallerWhoLeavesMidTransactionIsRolledBackOnTheSameConnection(t *testing.T) {
	p := newPoolWithTable(t)
	before := backend(t, p)
	for name, next := range map[string]func(context.Context, pgx.Tx) error{
		"prepared statement": insert,
		"new statement": func(ctx context.Context, tx pgx.Tx) error {
			return tx.QueryRow(ctx, "SELECT $1::int", 1).Scan(new(int))
		},
		"batch": func(ctx context.Context, tx pgx.Tx) error {
			var batch pgx.Batch
			batch.Queue("INSERT INTO items VALUES ($1 + 1)", 1)
			return tx.SendBatch(ctx, &batch).Close()
		},
	} {
		ctx, leave := context.WithCancel(t.Context())
		err := p.Tx(ctx, func(ctx context.Context, tx pgx.Tx) error {
			require.NoError(t, insert(ctx, tx))
			leave()
			return next(ctx, tx)
		})
		assert.ErrorIs(t, err, context.Canceled, name)
		assert.Equal(t, before, backend(t, p), name)
		assert.Zero(t, number(t, p, "SELECT count(*) FROM items"), name)
	}
}

func TestCallersWhoLeaveAtAnyMomentCostNoConnection(t *testing.T) {
	p := newPoolWithTable(t)
	before := backend(t, p)
	for i := range 200 {
		ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i)*10*time.Microsecond)
		err := p.Tx(ctx, func(ctx context.Context, tx pgx.Tx) error {
			var batch pgx.Batch
			batch.Queue("INSERT INTO items VALUES ($1)", i)
			if err := tx.SendBatch(ctx, &batch).Close(); err != nil {
				return err
			}
			return tx.QueryRow(ctx, "SELECT $1::int", i).Scan(new(int))
		})
		cancel()
		written := number(t, p, fmt.Sprint("SELECT count(*) FROM items WHERE n = ", i)) == 1
		require.Equal(t, err == nil, written, "error: %v", err)
		require.Equal(t, before, backend(t, p), "error: %v", err)
	}
}

func TestAStatementTimeoutShedsAndKeepsTheConnection(t *testing.T) {
	p := newPool(t, func(c *Config) { c.StatementTimeout = 200 * time.Millisecond })
	before := backend(t, p)
	assertRejected(t, gate.Unavailable, exec(t.Context(), p, "SELECT pg_sleep(60)"))
	assert.EqualValues(t, 1, p.meter.Stats().Rejections[gate.Unavailable])
	assert.Equal(t, before, backend(t, p))
}

func TestAPanicRollsBackAndReturnsTheConnection(t *testing.T) {
	p := newPoolWithTable(t)
	before := backend(t, p)
	assert.Panics(t, func() {
		_ = p.Tx(t.Context(), func(ctx context.Context, tx pgx.Tx) error { panic(insert(ctx, tx)) })
	})
	assert.Zero(t, p.meter.Stats().InUse)
	assert.Equal(t, before, backend(t, p))
	assert.Zero(t, number(t, p, "SELECT count(*) FROM items"))
}

func TestAConnectionLostBeforeTheCommitIsARejection(t *testing.T) {
	p := newPool(t)
	assertRejected(t, gate.Unavailable, p.Tx(t.Context(), func(ctx context.Context, tx pgx.Tx) error {
		_, err := tx.Exec(ctx, "SELECT pg_terminate_backend(pg_backend_pid())")
		return err
	}))
	assert.NoError(t, p.Ready(t.Context()))
}

func TestAConnectionLostDuringTheCommitIsUnknownAndNoRejection(t *testing.T) {
	p := newPoolWithTable(t)
	require.NoError(t, exec(t.Context(), p, `
		CREATE FUNCTION hang_up() RETURNS trigger LANGUAGE plpgsql
			AS 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(5); RETURN NULL; END';
		CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON items INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION hang_up()`))
	err := p.Tx(t.Context(), insert)
	assert.ErrorIs(t, err, ErrCommitUnknown)
	assert.NotErrorAs(t, err, new(*gate.Rejection))
	assert.Empty(t, p.meter.Stats().Rejections)

	assertRejected(t, gate.Unavailable, p.IdempotentTx(t.Context(), insert))
	assert.EqualValues(t, 1, p.meter.Stats().Rejections[gate.Unavailable])
}

func TestACommitThatTheServerRefusesIsNotUnknown(t *testing.T) {
	p := newPoolWithTable(t)
	require.NoError(t, p.Tx(t.Context(), insert))
	err := p.Tx(t.Context(), insert)
	assert.ErrorContains(t, err, "23505")
	assert.NotErrorIs(t, err, ErrCommitUnknown)
}
