package console

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// databaseName stands beside the names of the services.
	databaseName = "PostgreSQL"
	probeEvery   = time.Second
	// probeTime is long enough for a server whose cores are all busy.
	probeTime = 3 * time.Second
)

// databaseHealth is what a probe found. started is zero if the server did not say.
type databaseHealth struct {
	down    bool
	started time.Time
}

// A databaseProbe asks in the background, so that a server that hangs does not hold up the picture.
type databaseProbe struct {
	url string

	mu     sync.Mutex
	asking bool
	found  databaseHealth
	ended  time.Time
}

// latest returns what the last probe found, and starts another if one is due.
func (p *databaseProbe) latest(ctx context.Context) databaseHealth {
	p.mu.Lock()
	defer p.mu.Unlock()
	if age := time.Since(p.ended); !p.asking && age >= probeEvery {
		if age > longestGap {
			p.found = databaseHealth{}
		}
		p.asking = true
		go p.ask(ctx)
	}
	return p.found
}

func (p *databaseProbe) ask(ctx context.Context) {
	const tooManyConnections = "53300"
	started, err := databaseStart(ctx, p.url)
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	full := refused && refusal.Code == tooManyConnections

	p.mu.Lock()
	defer p.mu.Unlock()
	p.asking, p.found, p.ended = false, databaseHealth{down: err != nil && !full, started: started}, time.Now()
}

// databaseStart connects each time, since an old connection can work while the server takes no new one.
func databaseStart(ctx context.Context, url string) (started time.Time, err error) {
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return time.Time{}, err
	}
	defer conn.Close(ctx)
	err = conn.QueryRow(ctx, "SELECT pg_postmaster_start_time()").Scan(&started)
	return started, err
}
