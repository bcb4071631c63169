package dbpool

import (
	"context"
	"net"
	"time"
)

// pgx answers a cancelled context by destroying the connection. Under overload clients leave all the
// time, so the pool would spend itself on reconnecting just when it is needed most. Instead, a
// statement that has begun may finish: statement_timeout bounds it, and that keeps the connection.
// A cancelled caller still cannot wait for a connection or begin another statement.

// grace is the least time that a statement gets, so that a short deadline costs no healthy connection.
const grace = 300 * time.Millisecond

// cutoff is when to give up a statement and its connection: at the caller's deadline, or sooner if
// the server has not even reported its own timeout.
func cutoff(ctx context.Context, began time.Time, statementTimeout time.Duration) time.Time {
	allowed := statementTimeout + time.Second
	if deadline, ok := ctx.Deadline(); ok {
		allowed = min(allowed, max(deadline.Sub(began), grace))
	}
	return began.Add(allowed)
}

// finishStatement is what pgx calls when the context of a running statement ends.
type finishStatement struct {
	conn             net.Conn
	statementTimeout time.Duration
}

func (f finishStatement) HandleCancel(ctx context.Context) {
	at := time.Now() // for pings and handshakes
	if began, ok := ctx.Value(beganKey{}).(time.Time); ok {
		at = cutoff(ctx, began, f.statementTimeout)
	}
	_ = f.conn.SetDeadline(at) // fails only on a closed connection
}

func (f finishStatement) HandleUnwatchAfterCancel() { _ = f.conn.SetDeadline(time.Time{}) }

// uninterrupted runs a ping, BEGIN, COMMIT or ROLLBACK whether or not the caller has left. Given a cancelled
// context, each of them destroys the connection.
func (p *Pool) uninterrupted(ctx context.Context, statement func(context.Context) error) error {
	ctx, cancel := context.WithDeadline(context.WithoutCancel(ctx), cutoff(ctx, time.Now(), p.config.StatementTimeout))
	defer cancel()
	return statement(ctx)
}
