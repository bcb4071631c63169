// Package sessions watches the sessions of the service's database, in pg_stat_activity.
package sessions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"headroom/loadtest/internal/drill/reach"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/drill/secret"
	"headroom/loadtest/internal/stats"
)

const (
	every = 100 * time.Millisecond
	// within bounds one sample, with the connection that it may have to open.
	within = 5 * time.Second
	// betweenStatements is longer than a transaction is idle while its program is at work.
	betweenStatements = 100 * time.Millisecond
)

// A Watcher reads over one connection. It is safe for concurrent use.
type Watcher struct {
	config  *pgconn.Config
	clock   record.Clock
	secrets *secret.Set
	cancel  context.CancelFunc
	done    chan struct{}

	// reading guards the connection, and the programs that have been seen at work, in the order of that.
	reading sync.Mutex
	conn    *pgconn.PgConn
	working []program

	mu  sync.Mutex
	log record.Database
	// latest is the last reading that succeeded.
	latest reading
}

// A program is the sessions with one user and application name.
type program struct{ user, application string }

// Watch takes one sample, and then more until ctx ends or Stop is called.
func Watch(ctx context.Context, config *pgconn.Config, clock record.Clock, secrets *secret.Set) (*Watcher, error) {
	w := &Watcher{config: config.Copy(), clock: clock, secrets: secrets, done: make(chan struct{}), log: record.Database{Named: true}}
	// PgBouncer refuses most other parameters, and PostgreSQL refuses a JDBC driver's.
	w.config.RuntimeParams = map[string]string{"application_name": ourName}
	w.config.ValidateConnect = nil
	if _, err := w.Read(ctx); err != nil {
		return nil, err
	}
	ctx, w.cancel = context.WithCancel(ctx)
	go func() {
		defer close(w.done)
		for ticks := time.Tick(every); ; _, _ = w.Read(ctx) { // Read logs its own failure
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
		}
	}()
	return w, nil
}

// Read takes a sample now. If it fails it leaves a gap in the log, so that no answer is never read as no sessions.
func (w *Watcher) Read(ctx context.Context) (record.Sample, error) {
	w.reading.Lock()
	defer w.reading.Unlock()
	found, err := w.query(ctx)
	w.mu.Lock()
	defer w.mu.Unlock()
	if err != nil {
		w.disconnect()
		if why := reach.WhyNoTLS(err); why != "" {
			err = errors.New("it " + why)
		}
		err = fmt.Errorf("cannot read the database's sessions: %s", w.secrets.Hide(err.Error()))
		if ctx.Err() == nil {
			w.log.Trouble = err.Error()
		}
		return record.Sample{}, err
	}
	w.log.Unseen += unseenUses(w.latest, found)
	w.latest = found
	sample := w.summarise(found)
	w.log.Pooled, w.log.Hidden = found.pooled, cmp.Or(blindSpot(found.sessions), w.log.Hidden)
	w.log.MaxConnections, w.log.Reserved, w.log.OwnLimit = found.server.Max, found.server.Reserved, found.server.OwnLimit
	if found.server.free() <= 1 {
		w.log.Full = append(w.log.Full, sample.At)
	}
	if n := len(w.log.Samples); n == 0 || sample.At-w.log.Samples[n-1].At >= every/2 {
		w.log.Samples = append(w.log.Samples, record.Sample{At: sample.At, Programs: sample.Programs, Waiting: sample.Waiting, Blocked: sample.Blocked})
	}
	return sample, nil
}

// unseenUses counts what a reading cannot show: a session that came and went, as Django's do, and a transaction
// that a pooler ran in our own session, of which our reading wipes out the trace.
func unseenUses(before, now reading) (n int) {
	if before.backend == 0 {
		return 0
	}
	if now.pooled && now.backend == before.backend {
		n = max(0, now.transaction-before.transaction-1)
	}
	return n + max(0, now.opened-before.opened)
}

// summarise leaves out the programs that have run nothing since the drill began, such as somebody's psql.
func (w *Watcher) summarise(found reading) record.Sample {
	s := record.Sample{At: found.From + found.Length()/2, Took: found.Length()}
	ago := func(seconds float64) record.Time { return s.At - time.Duration(seconds*float64(time.Second)) }
	visible := stats.Filter(found.sessions, func(one session) bool { return one.State != hidden && one.State != untracked })
	for _, one := range visible {
		if s.Active = max(s.Active, ago(one.InState)); ago(one.InState) > 0 && !slices.Contains(w.working, one.program()) {
			w.working = append(w.working, one.program())
		}
	}
	s.Programs = make([]int, len(w.working))
	for _, one := range visible {
		i := slices.Index(w.working, one.program())
		if i < 0 {
			continue
		}
		s.Programs[i]++
		if one.WaitsForLock {
			s.Blocked++
		}
		if one.InTransaction == nil {
			continue
		}
		t := record.Transaction{Began: ago(*one.InTransaction), IdleSince: record.Never, Statement: w.statement(one.Query)}
		if one.State == idleInTransaction {
			t.IdleSince = ago(one.InState)
		}
		if s.Transactions = append(s.Transactions, t); s.At-t.IdleSince >= betweenStatements {
			s.Waiting++
		}
	}
	return s
}

// blindSpot says which sessions cannot be read and what to change, or is empty if all can.
func blindSpot(all []session) string {
	for _, one := range all {
		switch one.State {
		case hidden:
			return fmt.Sprintf("PostgreSQL hides the sessions of user %q from the user in the database URL. "+
				"Connect as the service's user, or grant pg_read_all_stats or pg_monitor.", one.User)
		case untracked:
			return fmt.Sprintf("track_activities is off for the sessions of user %q, so PostgreSQL does not say what they are doing. "+
				"Set track_activities = on.", one.User)
		}
	}
	return ""
}

// Log returns all that has been seen so far.
func (w *Watcher) Log() record.Database {
	w.mu.Lock()
	defer w.mu.Unlock()
	log := w.log
	log.Samples, log.Full, log.Hidden = slices.Clip(log.Samples), slices.Clip(log.Full), w.secrets.Hide(log.Hidden)
	return log
}

// Room says how many connections the server could spare at the latest reading. It keeps a tenth of them, and at
// least 3, for others. known is false behind a pooler, which guards the server itself.
func (w *Watcher) Room() (spare int, at record.Time, known bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	s := w.latest.server
	return s.free() - max(3, s.Max/10), w.latest.From, !w.latest.pooled
}

// Stop returns when the connection is closed.
func (w *Watcher) Stop() {
	w.cancel()
	<-w.done
	w.reading.Lock()
	defer w.reading.Unlock()
	w.disconnect()
}
