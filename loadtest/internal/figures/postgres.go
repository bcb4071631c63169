package figures

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Postgres is the name under which the server's own statistics are recorded, as if it were a service.
const Postgres = "postgres"

const statistics = `SELECT * FROM
	(SELECT count(*) FILTER (WHERE state = 'active')::float8 AS active,
	        count(*) FILTER (WHERE state = 'idle')::float8 AS idle,
	        count(*) FILTER (WHERE state = 'idle in transaction')::float8 AS idle_in_transaction,
	        count(*) FILTER (WHERE wait_event_type = 'Lock')::float8 AS lock_waits
	 FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'order') AS activity,
	(SELECT count(*)::float8 AS connections FROM pg_stat_activity WHERE datname = current_database()
	 AND backend_type = 'client backend' AND application_name NOT IN ('auth', 'tools', 'lab')) AS everyone,
	(SELECT blk_read_time AS block_read_ms, datid FROM pg_stat_database WHERE datname = current_database()) AS db,
	LATERAL (SELECT coalesce(sum(calls), 0)::float8 AS statements_count, coalesce(sum(total_exec_time), 0) / 1000 AS statements_sum
	 FROM pg_stat_statements(false) WHERE dbid = datid) AS statements`

var postgresFigures = map[string]func(view) *float64{
	"connections":         func(v view) *float64 { return v.mean("connections") },
	"active":              func(v view) *float64 { return v.mean("active") },
	"idle":                func(v view) *float64 { return v.mean("idle") },
	"idle_in_transaction": func(v view) *float64 { return v.mean("idle_in_transaction") },
	"lock_waits":          func(v view) *float64 { return v.mean("lock_waits") },
	"statement_ms":        func(v view) *float64 { return v.meanMS("statements") },
	"block_read_ms":       func(v view) *float64 { return v.rate("block_read_ms") },
}

// ScrapePostgres records the server's view of order's connections and of the database's statements.
func (r *Recording) ScrapePostgres(ctx context.Context, conn *pgx.Conn, start time.Time) error {
	rows, _ := conn.Query(ctx, statistics) // CollectOneRow returns the error
	row, err := pgx.CollectOneRow(rows, pgx.RowToMap)
	if err != nil {
		return err
	}
	values := map[series]float64{}
	for name, value := range row {
		values[series{metric: name}], _ = value.(float64)
	}
	r.add(Postgres, point{time.Since(start), values})
	return nil
}
