package dbpool

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"headroom/services/platform/gate"
)

const idleKey = "idle"

func (p *Pool) acquire(ctx context.Context) (context.Context, *pgx.Conn, *gate.Slot, error) {
	slot := p.meter.Arrive(ctx)
	if err := slot.Queue(p.config.QueueLimit); err != nil {
		return ctx, nil, nil, err
	}
	until := time.Now().Add(p.config.AcquireTimeout)
	conn, err := p.acquireAlive(ctx, until)
	switch {
	case err == nil:
		return slot.Admit(ctx, conn.Release), conn.Conn(), slot, nil
	case ctx.Err() != nil:
		err = slot.Abandon(ctx, ctx.Err())
	case !time.Now().Before(until):
		err = slot.Reject(ctx, gate.WaitExceeded)
	default:
		slog.WarnContext(ctx, "cannot connect to the database", "error", err)
		err = slot.Reject(ctx, gate.Unavailable)
	}
	return ctx, nil, nil, err
}

func (p *Pool) acquireAlive(ctx context.Context, until time.Time) (*pgxpool.Conn, error) {
	waiting, cancel := context.WithDeadline(ctx, until)
	defer cancel()
	for {
		conn, err := p.conns.Acquire(waiting)
		if err != nil || p.alive(ctx, conn.Conn()) {
			return conn, err
		}
		conn.Release() // pgxpool drops a closed connection
	}
}

// markIfIdle leaves the ping to alive. pgxpool would cut its own at the acquire timeout and destroy the
// connection, so a database whose round trip is longer than that timeout would seem to be down.
func markIfIdle(_ context.Context, conn pgxpool.ShouldPingParams) bool {
	if conn.IdleDuration > time.Second {
		conn.Conn.PgConn().CustomData()[idleKey] = true
	}
	return false
}

// alive pings a connection that has been idle, and closes it if no answer comes within the validation timeout.
func (p *Pool) alive(ctx context.Context, conn *pgx.Conn) bool {
	data := conn.PgConn().CustomData()
	if data[idleKey] == nil {
		return true
	}
	delete(data, idleKey)
	p.pings.Add(ctx, 1)
	return p.uninterrupted(ctx, func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, p.config.ValidationTimeout)
		defer cancel()
		err := conn.Ping(ctx)
		if err != nil {
			_ = conn.Close(ctx) // pgx has closed it already, unless the server answered with an error
		}
		return err
	}) == nil
}
