package dbpool

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"headroom/services/platform/gate"
)

const (
	openedKey = "opened"
	// readOnlyLifetime is short so that writes resume soon, and not zero so that reads go on meanwhile.
	readOnlyLifetime = 2 * time.Second
)

// Ready reports whether the database answers and takes writes. A pool that is merely full is ready.
func (p *Pool) Ready(ctx context.Context) error {
	if stats := p.meter.Stats(); stats.InUse >= stats.Limit {
		return nil
	}
	var readOnly string
	err := p.Use(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		return conn.QueryRow(ctx, "SHOW transaction_read_only", pgx.QueryExecModeExec).Scan(&readOnly)
	})
	if readOnly == "on" && !p.config.NeverWrites {
		return p.meter.Refuse(gate.Unavailable)
	}
	return err
}

// fitToWrite has pgxpool replace a read-only connection. After a failover it may stay read-only for good,
// while a new one would reach the new primary. The server reports both values without being asked.
func fitToWrite(_ context.Context, conn *pgx.Conn) (bool, error) {
	pg := conn.PgConn()
	readOnly := pg.ParameterStatus("in_hot_standby") == "on" || pg.ParameterStatus("default_transaction_read_only") == "on"
	if !readOnly {
		return true, nil
	}
	opened, _ := pg.CustomData()[openedKey].(time.Time) // absent if AfterConnect was replaced
	return time.Since(opened) < readOnlyLifetime, nil
}
