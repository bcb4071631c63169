package drill

import (
	"cmp"
	"context"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/load"
)

// model is a service made of semaphores and timers, which the real phases drill in virtual time.
// A size or a time of 0 is unlimited, but a wait of 0 refuses at once.
type model struct {
	rate                             float64
	workers, pool, limit             int
	workerWait, poolWait, limitWait  time.Duration
	timeout, backoff, breakerOpenFor time.Duration
	retries, parallel                int
	budget                           float64

	inTransaction, holdsConnection, rowLock, healthUsesPool bool
	retriesTimeoutsOnly, leavesCallsOpen, reconciles        bool
	// What the file leaves out.
	noDatabase, noHealth, noRead bool
}

// slots is unlimited if nil.
type slots chan struct{}

func newSlots(n int) slots {
	if n == 0 {
		return nil
	}
	return make(slots, n)
}

func (s slots) with(ctx context.Context, wait time.Duration, work func() int) int {
	if s == nil {
		return work()
	}
	select {
	case s <- struct{}{}:
	default:
		select {
		case s <- struct{}{}:
		case <-time.After(wait):
			return http.StatusServiceUnavailable
		case <-ctx.Done():
			return 0
		}
	}
	defer func() { <-s }()
	return work()
}

type modelService struct {
	model
	ctx                          context.Context
	running                      sync.WaitGroup
	standIn                      *standIn
	threads, conns, permits, row slots
	open, blocked                atomic.Int64

	mu        sync.Mutex
	failures  int
	openUntil time.Time
	tokens    float64
}

func (s *modelService) query() int {
	return s.conns.with(s.ctx, s.poolWait, func() int { time.Sleep(time.Millisecond); return http.StatusOK })
}

func (s *modelService) health() int {
	if s.healthUsesPool {
		return s.query()
	}
	return http.StatusOK
}

func (s *modelService) buy() int {
	return s.permits.with(s.ctx, s.limitWait, func() int {
		if !s.inTransaction && !s.holdsConnection {
			s.query()
			return s.charge()
		}
		return s.conns.with(s.ctx, s.poolWait, func() int {
			s.blocked.Add(1)
			return s.row.with(s.ctx, time.Hour, func() int {
				s.blocked.Add(-1)
				if s.inTransaction {
					s.open.Add(1)
					defer s.open.Add(-1)
				}
				return s.charge()
			})
		})
	})
}

func (s *modelService) charge() int {
	for range s.parallel - 1 {
		s.running.Go(func() { s.attempt() })
	}
	for retry := 0; s.mayCall(retry); retry++ {
		status := s.attempt()
		s.note(status == http.StatusOK)
		if status == http.StatusOK {
			return status
		} else if retry == s.retries || s.retriesTimeoutsOnly && status != 0 {
			break
		}
		time.Sleep(s.backoff << retry)
	}
	if s.reconciles {
		s.running.Go(func() {
			time.Sleep(2012 * time.Millisecond)
			s.permits.with(s.ctx, 0, s.attempt)
		})
		return http.StatusAccepted
	}
	return http.StatusBadGateway
}

func (s *modelService) mayCall(retry int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if retry == 0 {
		s.tokens = min(10, s.tokens+s.budget)
	} else if s.budget > 0 {
		if s.tokens < 1 {
			return false
		}
		s.tokens--
	}
	return !time.Now().Before(s.openUntil)
}

func (s *modelService) note(succeeded bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failures++; succeeded {
		s.failures = 0
	} else if s.failures >= 5 {
		s.openUntil = time.Now().Add(s.breakerOpenFor)
	}
}

// attempt returns 0 for a timeout.
func (s *modelService) attempt() int {
	ctx, hangUp := context.WithCancel(s.ctx)
	answered := make(chan int, 1)
	s.running.Go(func() {
		defer hangUp()
		w := httptest.NewRecorder()
		defer func() { answered <- w.Code }()
		defer func() {
			if p := recover(); p != nil && p != any(http.ErrAbortHandler) {
				panic(p)
			}
		}()
		s.standIn.ServeHTTP(w, (&http.Request{Body: http.NoBody}).WithContext(ctx))
	})
	select {
	case status := <-answered:
		time.Sleep(time.Millisecond)
		return status
	case <-time.After(cmp.Or(s.timeout, time.Hour)):
		if !s.leavesCallsOpen {
			hangUp()
		}
		return 0
	}
}

func (s *modelService) sample() sessionSample {
	all, open, blocked := make([]session, s.pool), int(s.open.Load()), int(s.blocked.Load())
	for i := range all {
		all[i] = session{state: sessionIdle, inState: time.Second}
		if i < open {
			all[i].state, all[i].query = sessionIdleInTransaction, "UPDATE stock"
		} else if i < open+blocked {
			all[i].state, all[i].waitsForLock = sessionActive, true
		}
	}
	return sessionSample{time.Now(), all}
}

// every runs step off the beat of the requests, as a real clock would.
func (s *modelService) every(offset, interval time.Duration, step func()) {
	s.running.Go(func() {
		for time.Sleep(offset); s.ctx.Err() == nil; time.Sleep(interval) {
			step()
		}
	})
}

func (m model) record(t *testing.T) (recorded *record) {
	synctest.Test(t, func(t *testing.T) {
		m.pool, m.poolWait = cmp.Or(m.pool, 10), cmp.Or(m.poolWait, 30*time.Second)
		ctx, stop := context.WithCancel(t.Context())
		s := &modelService{model: m, ctx: ctx, threads: newSlots(m.workers), conns: newSlots(m.pool), permits: newSlots(m.limit)}
		s.standIn = &standIn{reply: &file.Reply{Status: http.StatusOK}, open: ctx, changed: make(chan struct{})}
		if m.rowLock {
			s.row = newSlots(1)
		}
		defer s.running.Wait()
		defer stop()

		d := &file.Drill{Dependencies: []file.Dependency{{Name: "payment"}}, TimeoutWithin: 10 * time.Second, LimitWithin: 50}
		r := &runner{Drill: d}
		var uses []usage
		sending := &traffic{started: time.Now()}
		var numbering sync.Mutex
		sent := 0
		send := func(name string, rate float64, calls, database bool, handle func() int) {
			stream := len(r.streams)
			r.streams, uses = append(r.streams, file.Request{Name: name, Rate: rate}), append(uses, usage{[]bool{calls}, database && !m.noDatabase})
			s.every(time.Duration(3+7*stream)*time.Millisecond, seconds(1/rate), func() {
				numbering.Lock()
				defer numbering.Unlock()
				number := sent
				sent++
				sending.onSent(load.Sent{Request: stream, At: time.Now()})
				s.running.Go(func() {
					status := s.threads.with(ctx, cmp.Or(m.workerWait, time.Hour), handle)
					sending.onEnded(load.Ended{Number: number, At: time.Now(), Status: status})
				})
			})
		}
		send("buy", cmp.Or(m.rate, 40), true, true, s.buy)
		if !m.noRead {
			send("last", 10, false, true, s.query)
		}
		if d.Requests = r.streams; !m.noHealth {
			d.Health = "http://127.0.0.1/health"
			send("health", healthRate, false, m.healthUsesPool, s.health)
		}
		if !m.noDatabase {
			d.Database, r.database = "postgres://127.0.0.1/shop", &sessions{}
			s.every(0, sessionsEvery, func() {
				r.database.mu.Lock()
				defer r.database.mu.Unlock()
				r.database.log = append(r.database.log, s.sample())
			})
		}
		var err error
		recorded, err = (&trial{r, s.standIn, sending, &record{drill: d, streams: r.streams, uses: uses}}).run(sending.started)
		require.NoError(t, err)
	})
	return recorded
}
