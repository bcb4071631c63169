package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"headroom/loadtest/internal/observe"
	"headroom/loadtest/internal/spec"
)

const (
	lockNotAvailable = "55P03"
	// mistakes is the class of errors that has wrong syntax, unknown names and missing privileges.
	mistakes = "42"

	hangUpTime = 10 * time.Second
)

// runSession runs a fault's SQL, and records how that ended. Only a mistake in the SQL is an error.
func (in injector) runSession(ctx context.Context, fault spec.Fault) error {
	if err := in.await(ctx, fault.At); err != nil {
		return err
	}
	s, end := *fault.Session, fault.At+cmp.Or(fault.For, in.plan.Duration-fault.At)
	allowed, cancel := context.WithDeadline(ctx, in.start.Add(end))
	defer cancel()
	in.mark(fault.At, s.Name+" starts: "+describeSQL(s))
	began := time.Now()
	attempts, err := in.execute(allowed, s)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	in.recording.AddSession(s.Name, err == nil, attempts, time.Since(began))

	outcome := "finishes"
	switch {
	case strings.HasPrefix(sqlState(err), mistakes):
		return fmt.Errorf("PostgreSQL refused the sql of %s: %w", s.Name, err)
	case err != nil && allowed.Err() != nil:
		outcome = "is ended before it has finished"
	case err != nil:
		outcome = "fails with " + strings.Join(strings.Fields(err.Error()), " ")
	}
	if attempts > 1 {
		outcome += fmt.Sprintf(", after %d attempts", attempts)
	}
	in.mark(end, s.Name+" "+outcome)
	return nil
}

// execute returns no error only if the SQL ran to its end and left no transaction open.
func (in injector) execute(ctx context.Context, s spec.Session) (attempts int, _ error) {
	conn, err := in.running.ConnectAs(ctx, s.Name)
	if err != nil {
		return 0, err
	}
	defer in.hangUp(ctx, conn)
	// PgConn's Exec takes several statements, and drops their rows as they come.
	send := func(sql string) error { return conn.PgConn().Exec(ctx, sql).Close() }
	inTransaction := func() bool { return conn.PgConn().TxStatus() != 'I' }

	if err := send("SET lock_timeout = " + strconv.FormatInt(s.LockTimeout.Milliseconds(), 10)); err != nil {
		return 0, err
	}
	for attempts = 1; ; attempts++ {
		err := send(s.SQL)
		if err == nil && inTransaction() {
			return attempts, stayIdle(ctx, conn)
		}
		if s.RetryEvery == 0 || sqlState(err) != lockNotAvailable {
			return attempts, err
		}
		if inTransaction() {
			if err := send("ROLLBACK"); err != nil {
				return attempts, err
			}
		}
		if err := in.await(ctx, time.Since(in.start)+s.RetryEvery); err != nil {
			return attempts, err
		}
	}
}

// stayIdle keeps a session open until ctx ends or the server ends the session.
func stayIdle(ctx context.Context, conn *pgx.Conn) error {
	for {
		if _, err := conn.WaitForNotification(ctx); err != nil {
			return err
		}
	}
}

// hangUp ends a session. A closed connection does not stop a running statement, so the server is asked to.
func (in injector) hangUp(ctx context.Context, conn *pgx.Conn) {
	interrupted := ctx.Err() != nil
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), hangUpTime)
	defer cancel()
	// Errors are dropped: a server that cannot be reached has no sessions, and the database ends with the variant.
	if interrupted {
		_ = in.running.WithDatabase(ctx, func(other *pgx.Conn) error {
			_, err := other.Exec(ctx, `SELECT pg_terminate_backend(pid, $2) FROM pg_stat_activity WHERE pid = $1 AND datname = current_database()`,
				conn.PgConn().PID(), hangUpTime.Milliseconds())
			return err
		})
	}
	_ = conn.Close(ctx)
}

func sqlState(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	return ""
}

func describeSQL(s spec.Session) string {
	text := observe.OneLine(s.SQL)
	if s.LockTimeout > 0 {
		text += ", with lock_timeout " + s.LockTimeout.String()
	}
	if s.RetryEvery > 0 {
		text += " and a retry after " + s.RetryEvery.String()
	}
	return text
}
