package machine

import (
	"context"
	"os"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"headroom/loadtest/internal/scrape"
	"headroom/loadtest/internal/stack"
)

// A Neighbour is a part of the stack that this process did not start and cannot see, as in another
// container. It returns the seconds of CPU time that it has used, so that they do not pass for outside load.
type Neighbour func(context.Context) (float64, error)

// Service is a neighbour that gives its CPU time among its metrics.
func Service(s *stack.Stack, name string) Neighbour {
	return func(ctx context.Context) (float64, error) {
		metrics, err := scrape.Read(ctx, s, name)
		return metrics.Sum("process_cpu_seconds_total"), err
	}
}

// serverProcesses reads the postmaster and then its children. It finds none if the server has another
// kernel than the one named, since its time is then no part of this machine's.
const serverProcesses = `SELECT coalesce(pg_read_file('/proc/' || pid || '/stat', 0, 1000, true), '') FROM (
		SELECT split_part(pg_read_file('postmaster.pid'), E'\n', 1)::int AS pid, 0 AS generation
		UNION ALL SELECT pid, 1 FROM pg_stat_activity ORDER BY generation) AS family
	WHERE pg_read_file('/proc/sys/kernel/random/boot_id', 0, 100) = $1`

// Postgres is the server at a URL as a neighbour. The server reads its own processes, which takes Linux
// and a superuser, as compose has. Any other server counts as another program. disconnect must follow.
func Postgres(ctx context.Context, url string) (_ Neighbour, disconnect func()) {
	pool, err := pgxpool.New(ctx, url)
	if err != nil {
		return func(context.Context) (float64, error) { return 0, err }, func() {}
	}
	kernel, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // without one, no server matches
	var server account
	return func(ctx context.Context) (float64, error) {
		rows, _ := pool.Query(ctx, serverProcesses, string(kernel)) // CollectRows returns the error
		stats, err := pgx.CollectRows(rows, pgx.RowTo[string])
		if err != nil {
			return 0, err
		}
		var family []process
		for _, stat := range stats {
			if p, err := parseStat(stat); err == nil { // or else it has just ended
				family = append(family, p)
			}
		}
		return server.update(family), nil
	}, pool.Close
}

// Attached returns the neighbours of a live stack: none if this process runs it, or else all its parts.
func Attached(ctx context.Context, s *stack.Stack) (neighbours []Neighbour, disconnect func()) {
	if !s.Attached {
		return nil, func() {}
	}
	for name := range s.Services {
		neighbours = append(neighbours, Service(s, name))
	}
	server, disconnect := Postgres(ctx, s.Database)
	return append(neighbours, server), disconnect
}
