package observe

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/scrape"
	"headroom/loadtest/internal/stack"
)

// scrapeTime is long enough for a service whose cores are all busy.
const scrapeTime = 2 * time.Second

// A Sample is one reading of a whole stack.
type Sample struct {
	services map[string]*reading // nil for one that did not answer
	postgres result.ObservedPostgres
}

// A reading is a scrape and when it ended.
type reading struct {
	scrape.Metrics
	at time.Time
}

// Started returns when a service's newest process started. It is zero if the service did not say.
func (s Sample) Started(service string) time.Time {
	if read := s.services[service]; read != nil {
		if seconds, found := read.Lookup(scrape.StartTime); found {
			return time.UnixMilli(int64(1000 * seconds))
		}
	}
	return time.Time{}
}

// Take reads every service at once, and PostgreSQL through conn, which is nil if there is none.
func Take(ctx context.Context, s *stack.Stack, conn *pgx.Conn) Sample {
	ctx, cancel := context.WithTimeout(ctx, scrapeTime)
	defer cancel()
	sample := Sample{services: map[string]*reading{}}
	var mu sync.Mutex
	var reads sync.WaitGroup
	for service := range s.Services {
		reads.Go(func() {
			var read *reading
			if metrics, err := scrape.Read(ctx, s, service); err == nil {
				read = &reading{metrics, time.Now()}
			}
			mu.Lock()
			defer mu.Unlock()
			sample.services[service] = read
		})
	}
	pg := &sample.postgres
	pg.Down = conn == nil || conn.QueryRow(ctx, `SELECT count(*) FILTER (WHERE state = 'active'),
		count(*) FILTER (WHERE state = 'idle in transaction'), count(*) FILTER (WHERE wait_event_type = 'Lock'),
		count(*) FILTER (WHERE wait_event_type = 'Lock' AND wait_event = 'relation')
		FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'order'`).
		Scan(&pg.Active, &pg.IdleInTransaction, &pg.LockWaits, &pg.TableLockWaits) != nil
	if !pg.Down {
		var err error
		if pg.LockQueue, err = ReadLockQueue(ctx, conn); err != nil {
			pg.Refused = err.Error()
		}
	}
	reads.Wait()
	return sample
}
