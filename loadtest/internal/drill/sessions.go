package drill

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	sessionsEvery = 100 * time.Millisecond
	// sessionsWithin bounds one sample, with the connection that it may have to open.
	sessionsWithin = 5 * time.Second
)

// sessionState is what a database session is doing.
type sessionState string

const (
	sessionIdle              sessionState = "idle"
	sessionActive            sessionState = "active"
	sessionIdleInTransaction sessionState = "idle in transaction"
	// sessionHidden belongs to a user whose sessions ours has no right to see.
	sessionHidden sessionState = "hidden"
	// sessionUntracked has track_activities off.
	sessionUntracked sessionState = "disabled"
)

// session is one client of the database.
type session struct {
	pid               int
	user, application string
	state             sessionState
	// inState is how long it has been in its state, and inTransaction how long its transaction has been open.
	inState, inTransaction time.Duration
	waitsForLock           bool
	// query is the last statement of a session that is idle in transaction, without secrets.
	query string
}

// sessionSample is the clients of the database at one moment.
type sessionSample struct {
	at       time.Time
	sessions []session
}

func (s sessionSample) count(state sessionState) (n int) {
	for _, session := range s.sessions {
		if session.state == state {
			n++
		}
	}
	return n
}

// blindSpot says which sessions cannot be read and what to change, or is empty if all can.
func (s sessionSample) blindSpot() string {
	for _, session := range s.sessions {
		switch session.state {
		case sessionHidden:
			return fmt.Sprintf("PostgreSQL hides the sessions of user %q from the user in the database URL. "+
				"Connect as the service's user, or grant pg_read_all_stats or pg_monitor", session.user)
		case sessionUntracked:
			return fmt.Sprintf("track_activities is off for the sessions of user %q, so PostgreSQL does not say what they are doing. "+
				"Set track_activities = on", session.user)
		}
	}
	return ""
}

// sessions samples pg_stat_activity over one connection. It is safe for concurrent use.
type sessions struct {
	config *pgconn.Config
	redact func(string) string
	conn   *pgconn.PgConn // only the sampling goroutine uses it
	cancel context.CancelFunc
	done   chan struct{}

	mu      sync.Mutex
	log     []sessionSample
	lastErr error
}

// watchSessions takes one sample, and then more until ctx ends or stop is called.
func watchSessions(ctx context.Context, databaseURL string, redact func(string) string) (*sessions, error) {
	config, err := sessionsConfig(databaseURL)
	if err != nil {
		return nil, err
	}
	s := &sessions{config: config, redact: redact, done: make(chan struct{})}
	if s.sample(ctx); s.lastErr != nil {
		return nil, s.lastErr
	}
	ctx, s.cancel = context.WithCancel(ctx)
	go func() {
		defer close(s.done)
		defer s.disconnect()
		for ticks := time.Tick(sessionsEvery); ; s.sample(ctx) {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
		}
	}()
	return s, nil
}

// sample leaves a gap in the log if it fails, so that no answer is never read as no sessions.
func (s *sessions) sample(ctx context.Context) {
	found, err := s.read(ctx)
	if err != nil {
		s.disconnect()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case err == nil:
		s.log = append(s.log, sessionSample{at: time.Now(), sessions: found})
	case ctx.Err() == nil:
		s.lastErr = fmt.Errorf("cannot read the database's sessions: %s", s.redact(err.Error()))
	case len(s.log) == 0:
		s.lastErr = context.Cause(ctx)
	}
}

// samples returns those so far, in order of time.
func (s *sessions) samples() []sessionSample {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clip(s.log)
}

// err is the reason for the latest gap in the samples, if there is one.
func (s *sessions) err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lastErr
}

// stop returns when the connection is closed.
func (s *sessions) stop() {
	s.cancel()
	<-s.done
}
