package dbpool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/codes"

	"headroom/services/platform/gate"
)

// ErrCommitUnknown means that COMMIT was sent and not confirmed. The transaction may have been applied.
var ErrCommitUnknown = errors.New("the commit was not confirmed")

// passing matches the SQLSTATEs that say "not now" and not "wrong": a lost connection, a conflict with
// another transaction, a lack of resources, a timeout or shutdown, a read-only server and a lock timeout.
var passing = regexp.MustCompile(`^(08|40|53|57|25006|55P03)`)

// DB is what code that runs statements needs of a Pool.
type DB interface {
	Use(ctx context.Context, fn func(context.Context, *pgx.Conn) error) error
	Tx(ctx context.Context, fn func(context.Context, pgx.Tx) error) error
	IdempotentTx(ctx context.Context, fn func(context.Context, pgx.Tx) error) error
}

// Use lends fn a connection. A full pool, a lost connection, a statement timeout and a read-only server
// all come back as a *gate.Rejection, so use Tx for any write whose outcome the caller must know.
//
// Here and in Tx, statements run at READ COMMITTED, whatever the database's default. If a column's
// type has changed under a prepared statement, and nothing is written yet, fn runs again from its start.
// So it must do nothing outside the database that cannot be done twice.
func (p *Pool) Use(ctx context.Context, fn func(context.Context, *pgx.Conn) error) error {
	if p.sharedSessions { // only a transaction can carry the timeout and the isolation level
		return p.IdempotentTx(ctx, func(ctx context.Context, tx pgx.Tx) error { return fn(ctx, tx.Conn()) })
	}
	return p.lend(ctx, false, fn)
}

// Tx runs fn in a transaction, and commits if it returns nil. After any error but ErrCommitUnknown,
// nothing was written.
func (p *Pool) Tx(ctx context.Context, fn func(context.Context, pgx.Tx) error) error {
	return p.lend(ctx, true, p.transaction(pgx.TxOptions{}, fn))
}

// TxWith is Tx with an isolation level or an access mode. A serialization failure is a *gate.Rejection.
func (p *Pool) TxWith(ctx context.Context, options pgx.TxOptions, fn func(context.Context, pgx.Tx) error) error {
	return p.lend(ctx, true, p.transaction(options, fn))
}

func (p *Pool) transaction(options pgx.TxOptions, fn func(context.Context, pgx.Tx) error) func(context.Context, *pgx.Conn) error {
	return func(ctx context.Context, conn *pgx.Conn) (err error) {
		ctx, span := otel.Tracer(scope).Start(ctx, "transaction")
		defer func() {
			if err != nil {
				span.SetStatus(codes.Error, err.Error())
			}
			span.End()
		}()

		if p.sharedSessions {
			begin := fmt.Sprintf("BEGIN ISOLATION LEVEL %s %s %s", cmp.Or(options.IsoLevel, pgx.ReadCommitted), options.AccessMode, options.DeferrableMode)
			options.BeginQuery = fmt.Sprintf("%s; SET LOCAL statement_timeout = %d", cmp.Or(options.BeginQuery, begin), p.config.StatementTimeout.Milliseconds())
		}
		var tx pgx.Tx
		if err := p.uninterrupted(ctx, func(ctx context.Context) (err error) {
			tx, err = conn.BeginTx(ctx, options)
			return err
		}); err != nil {
			return fmt.Errorf("begin: %w", err)
		}
		// After a commit this does nothing. If it fails pgx closes the connection, which rolls back too.
		defer func() { _ = p.uninterrupted(ctx, tx.Rollback) }()

		if err := fn(ctx, tx); err != nil {
			return err
		}
		err = p.uninterrupted(ctx, tx.Commit)
		// A server that refuses a commit and stays connected has rolled back.
		_, refused := errors.AsType[*pgconn.PgError](err)
		if err != nil && !errors.Is(err, pgx.ErrTxCommitRollback) && (!refused || conn.IsClosed()) {
			return fmt.Errorf("%w: %w", ErrCommitUnknown, err)
		}
		return err
	}
}

// IdempotentTx is Tx for work that does no harm if it is done twice. A commit that was not confirmed
// is a *gate.Rejection too.
func (p *Pool) IdempotentTx(ctx context.Context, fn func(context.Context, pgx.Tx) error) error {
	err := p.Tx(ctx, fn)
	if errors.Is(err, ErrCommitUnknown) {
		return p.unavailable(ctx, err)
	}
	return err
}

func (p *Pool) lend(ctx context.Context, rollsBack bool, fn func(context.Context, *pgx.Conn) error) error {
	ctx, conn, slot, err := p.acquire(ctx)
	if err != nil {
		return err
	}
	defer slot.Release()
	if p.config.LeakThreshold > 0 {
		defer p.watchForLeak(ctx).Stop()
	}

	err = rerunIfStale(ctx, conn, rollsBack, fn)
	if err == nil || errors.Is(err, ErrCommitUnknown) || errors.Is(err, context.Canceled) {
		return err
	}
	if _, counted := errors.AsType[*gate.Rejection](err); counted {
		return err
	}
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); conn.IsClosed() || isStale(err) || ok && passing.MatchString(pgErr.Code) {
		return p.unavailable(ctx, err)
	}
	return err
}

func (p *Pool) unavailable(ctx context.Context, cause error) error {
	slog.WarnContext(ctx, "the database did not finish a statement", "error", cause)
	return fmt.Errorf("%w: %w", p.meter.Refuse(gate.Unavailable), cause)
}
