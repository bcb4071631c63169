package drill

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/drill/secret"
	"headroom/loadtest/internal/drill/standin"
)

// model is a service made of semaphores and timers, which the real drill examines in virtual time.
// A size or a time of 0 is unlimited, but a wait of 0 refuses at once.
type model struct {
	// rate is 40 unless it is set. A negative one is left out of the file.
	rate                             float64
	workers, pool, limit             int
	workerWait, poolWait, limitWait  time.Duration
	timeout, backoff, breakerOpenFor time.Duration
	retries                          int
	// retriesOnly limits the retries to one status, or to timedOut or dropped.
	retriesOnly int
	budget      float64
	// parallel calls are made side by side, and inTurn one after another.
	parallel, inTurn int
	// hashing takes the only core, and thinking takes none.
	hashing, thinking time.Duration
	// A timer calls the dependency at pollsEvery, and the read takes reading.
	pollsEvery, reading time.Duration

	inTransaction, holdsConnection, rowLock, healthUsesPool bool
	leavesCallsOpen, reconciles, callsLater, cached         bool
	// secondCall and refund are other calls, with a timeout and a limit only if they are guarded.
	secondCall, refund, guarded bool
	// One in leaksPermit or leaksConnection of the 5xx loses it.
	leaksPermit, leaksConnection int
	crashes                      bool
	// underMaster keeps the port open while the process is down. behindProxy also answers 502 for it.
	underMaster, behindProxy bool
	// After rejectsFrom, the purchases get the status rejects.
	rejects     int
	rejectsFrom time.Duration
	shedsWith   int
	// With more than freezesAbove purchases open, nothing is answered for freezesFor.
	freezesAbove int64
	freezesFor   time.Duration
	// For a moment after a hang, the read gets a 401.
	forgetsSessions bool
	// The read is late for two seconds, half a minute after the breaker has opened.
	hiccups bool
	// While slowsIn lasts, each statement takes slowsTo, as when other programs keep the database's machine busy.
	slowsIn record.Span
	slowsTo time.Duration
	// streams replaces the purchase with an answer that is read event by event.
	streams *streaming
	// What the file leaves out or has otherwise.
	noDatabase, noHealth, noRead, healthApart bool
}

// What an attempt returns in place of a status.
const timedOut, dropped = -1, -2

// slots is unlimited if nil.
type slots chan struct{}

func newSlots(n int) slots {
	if n == 0 {
		return nil
	}
	return make(slots, n)
}

type service struct {
	model
	t                                  *testing.T
	ctx                                context.Context
	clock                              record.Clock
	running                            sync.WaitGroup
	standIn                            *standin.StandIn
	threads, conns, permits, row, core slots
	orders, errors, blocked, open      atomic.Int64

	mu                  sync.Mutex
	life                context.Context
	die                 context.CancelFunc
	backAt              time.Time
	thawsAt, timedOutAt time.Time
	failures            int
	openUntil           time.Time
	tokens              float64
	active              record.Time
	transactions        map[int64]record.Time
	samples             []record.Sample
}

// with runs work in a slot, and loses the slot after one in leaks of the errors.
func (s *service) with(of slots, wait time.Duration, leaks int, work func() int) (status int) {
	if of == nil {
		return work()
	}
	select {
	case of <- struct{}{}:
	default:
		select {
		case of <- struct{}{}:
		case <-time.After(wait):
			return cmp.Or(s.shedsWith, http.StatusServiceUnavailable)
		case <-s.ctx.Done():
			return 0
		}
	}
	if status = work(); leaks == 0 || status != http.StatusInternalServerError || s.errors.Add(1)%int64(leaks) != 0 {
		<-of
	}
	return status
}

func (s *service) locked(work func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	work()
}

func (s *service) sleep(d time.Duration) int {
	select {
	case <-time.After(d):
	case <-s.ctx.Done():
	}
	return http.StatusOK
}

func (s *service) statement() int {
	s.locked(func() { s.active = s.clock() })
	if s.slowsIn.Has(s.clock()) {
		return s.sleep(s.slowsTo)
	}
	return s.sleep(time.Millisecond)
}

func (s *service) query() int { return s.with(s.conns, s.poolWait, 0, s.statement) }

// RoundTrip is the service's port.
func (s *service) RoundTrip(r *http.Request) (*http.Response, error) {
	s.sleep(300 * time.Microsecond)
	var life context.Context
	s.locked(func() {
		if s.life.Err() != nil && time.Now().After(s.backAt) {
			s.life, s.die = context.WithCancel(s.ctx)
		}
		life = s.life
	})
	if life.Err() != nil && s.underMaster && s.ctx.Err() == nil {
		s.sleep(10 * time.Millisecond)
		return s.RoundTrip(r)
	} else if life.Err() != nil {
		return s.lose(syscall.ECONNREFUSED)
	}
	answered, threads := make(chan int, 1), s.threads
	if r.URL.Port() != "8080" {
		threads = nil
	}
	s.running.Go(func() {
		answered <- s.with(threads, cmp.Or(s.workerWait, time.Hour), 0, func() int {
			if s.streams != nil && r.URL.Path == "/buy" {
				return s.chat(r.Context())
			}
			return s.route(life, r.URL.Path)
		})
	})
	select {
	case status := <-answered:
		if life.Err() == nil {
			return &http.Response{StatusCode: status, Body: http.NoBody}, nil
		}
	case <-r.Context().Done():
		return nil, r.Context().Err()
	case <-life.Done():
	}
	return s.lose(io.EOF)
}

func (s *service) lose(err error) (*http.Response, error) {
	if s.behindProxy {
		return &http.Response{StatusCode: http.StatusBadGateway, Body: http.NoBody}, nil
	}
	return nil, err
}

func (s *service) route(life context.Context, path string) int {
	defer s.open.Add(-1)
	var frozen, sinceTimeout, stillOpen time.Duration
	s.locked(func() {
		if s.open.Add(1) > s.freezesAbove && time.Since(s.thawsAt) > time.Second {
			s.thawsAt = time.Now().Add(s.freezesFor)
		}
		frozen, sinceTimeout, stillOpen = time.Until(s.thawsAt), time.Since(s.timedOutAt), time.Until(s.openUntil)
	})
	if frozen > 0 {
		s.sleep(min(frozen, 30*time.Second))
		return http.StatusInternalServerError
	}
	switch {
	case path == "/last" && s.forgetsSessions && sinceTimeout > 1100*time.Millisecond && sinceTimeout < 1600*time.Millisecond && s.open.Load() < 5:
		return http.StatusUnauthorized
	case path == "/last" && s.hiccups && stillOpen < 30*time.Second && stillOpen > 28*time.Second:
		return s.sleep(400 * time.Millisecond)
	case path == "/last":
		s.sleep(s.reading)
		return s.query()
	case path == "/health" && s.healthUsesPool:
		return s.query()
	case path == "/health":
		return http.StatusOK
	case s.rejects != 0 && s.clock() > s.rejectsFrom:
		return s.rejects
	case path == "/refund" && !s.guarded:
		return s.call(life, "/refunds", s.orders.Add(1), 0)
	case s.callsLater:
		s.running.Go(func() { s.buy(life) })
		return http.StatusAccepted
	}
	s.with(s.core, time.Hour, 0, func() int { return s.sleep(s.hashing) })
	s.sleep(s.thinking)
	return s.buy(life)
}

func (s *service) buy(life context.Context) int {
	order := s.orders.Add(1)
	return s.with(s.permits, s.limitWait, s.leaksPermit, func() int {
		if !s.inTransaction && !s.holdsConnection {
			if status := s.query(); status != http.StatusOK {
				return status
			}
			status := s.charge(life, order)
			if s.leaksConnection > 0 && status == http.StatusInternalServerError {
				s.with(s.conns, s.poolWait, s.leaksConnection, func() int { return status })
			}
			return status
		}
		return s.with(s.conns, s.poolWait, s.leaksConnection, func() int {
			s.blocked.Add(1)
			return s.with(s.row, time.Hour, 0, func() int {
				s.blocked.Add(-1)
				if s.statement(); s.inTransaction {
					s.locked(func() { s.transactions[order] = s.clock() })
					defer s.locked(func() { delete(s.transactions, order) })
				}
				return s.charge(life, order)
			})
		})
	})
}

func (s *service) charge(life context.Context, order int64) int {
	if s.cached && order%2 == 0 {
		return http.StatusOK
	}
	var siblings sync.WaitGroup
	defer siblings.Wait()
	for i := 1; i < s.parallel; i++ {
		siblings.Go(func() { s.call(life, fmt.Sprint("/charges/", i), order, s.timeout) })
	}
	for i := range max(1, s.inTurn) {
		if status := s.call(life, fmt.Sprint("/charges/0/", i), order, s.timeout); status != http.StatusOK && s.reconciles {
			s.running.Go(func() {
				s.sleep(2012 * time.Millisecond)
				s.with(s.permits, 0, 0, func() int { return s.attempt(life, "/charges/0/0", order, s.timeout) })
			})
			return http.StatusAccepted
		} else if status != http.StatusOK {
			return status
		}
	}
	if s.secondCall && s.guarded {
		return s.call(life, "/receipts", order, s.timeout)
	} else if s.secondCall {
		return s.call(life, "/receipts", order, 0)
	}
	return http.StatusOK
}

// call returns 500 if the dependency gave a 5xx, and 502 for any other failure.
func (s *service) call(life context.Context, path string, order int64, timeout time.Duration) int {
	status := 0
	for retry := 0; s.mayCall(retry); retry++ {
		status = s.attempt(life, path, order, timeout)
		s.note(status)
		if status == http.StatusOK || retry == s.retries || s.retriesOnly != 0 && status != s.retriesOnly {
			break
		}
		s.sleep(s.backoff << retry)
	}
	switch {
	case status == http.StatusOK:
		return status
	case status >= http.StatusInternalServerError:
		return http.StatusInternalServerError
	}
	return http.StatusBadGateway
}

func (s *service) mayCall(retry int) bool {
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

func (s *service) note(status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failures++; status == http.StatusOK {
		s.failures = 0
	} else if s.failures >= 5 {
		s.openUntil = time.Now().Add(s.breakerOpenFor)
	}
	if s.crashes && status >= http.StatusInternalServerError {
		s.die()
		s.backAt = time.Now().Add(300 * time.Millisecond)
	}
}

func (s *service) attempt(life context.Context, path string, order int64, timeout time.Duration) int {
	ctx, hangUp := context.WithCancel(life)
	answered := make(chan int, 1)
	s.running.Go(func() {
		defer hangUp()
		w := httptest.NewRecorder()
		defer func() {
			if p := recover(); p != nil {
				w.Code = dropped
				assert.Equal(s.t, http.ErrAbortHandler, p)
			}
			answered <- w.Code
		}()
		call := &http.Request{Method: http.MethodPost, URL: &url.URL{Path: path}, Body: io.NopCloser(strings.NewReader(fmt.Sprint(order)))}
		s.standIn.ServeHTTP(w, call.WithContext(ctx))
	})
	select {
	case status := <-answered:
		s.sleep(time.Millisecond)
		return status
	case <-time.After(cmp.Or(timeout, time.Hour)):
		if !s.leavesCallsOpen {
			hangUp()
		}
		s.locked(func() { s.timedOutAt = time.Now() })
		return timedOut
	}
}

// Read and Log are the service's database.
func (s *service) Read(context.Context) (record.Sample, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	sample := record.Sample{At: s.clock(), Programs: []int{s.pool}, Blocked: int(s.blocked.Load()), Active: s.active, Waiting: len(s.transactions)}
	s.samples = append(s.samples, sample)
	for _, began := range s.transactions {
		sample.Transactions = append(sample.Transactions, record.Transaction{Began: began, IdleSince: began, Statement: "UPDATE stock"})
	}
	return sample, nil
}

func (s *service) Log() record.Database {
	s.mu.Lock()
	defer s.mu.Unlock()
	return record.Database{Named: true, Samples: slices.Clip(s.samples)}
}

func (m model) file() *file.Drill {
	d := &file.Drill{
		Name: "model", RecoverWithin: 90 * time.Second, Secrets: new(secret.Set), Health: "http://localhost:8080/health",
		Dependencies: []file.Dependency{{Name: "payment", Reply: &file.Reply{Status: http.StatusOK, Body: m.streams.reply()}, TimeoutWithin: 10 * time.Second, LimitWithin: 50}},
	}
	add := func(name string, rate float64) {
		if m.rate < 0 {
			rate = 0
		}
		d.Requests = append(d.Requests, file.Request{Name: name, Rate: rate, Step: file.Step{Method: http.MethodGet, URL: "http://localhost:8080/" + name}})
	}
	add("buy", cmp.Or(m.rate, 40))
	if m.refund {
		add("refund", 3)
	}
	if !m.noRead {
		add("last", 10)
	}
	if m.noHealth {
		d.Health = ""
	} else if m.healthApart {
		d.Health = "http://localhost:8081/health"
	}
	return d
}

func (m model) record(t *testing.T) *record.Record {
	recorded, err := m.drill(t)
	require.NoError(t, err)
	return recorded
}

func (m model) drill(t *testing.T) (recorded *record.Record, failure error) {
	synctest.Test(t, func(t *testing.T) {
		m.pool, m.poolWait = cmp.Or(m.pool, 10), cmp.Or(m.poolWait, 30*time.Second)
		ctx, stop := context.WithTimeout(t.Context(), file.MaxDuration)
		s := &service{
			model: m, t: t, ctx: ctx, threads: newSlots(m.workers), conns: newSlots(m.pool), permits: newSlots(m.limit), core: newSlots(1),
			transactions: map[int64]record.Time{},
		}
		s.life, s.die = context.WithCancel(ctx)
		if m.rowLock {
			s.row = newSlots(1)
		}
		r := newRunner(ctx, m.file(), s, func(string) {})
		defer s.running.Wait()
		defer r.sender.Wait()
		defer stop()

		var err error
		s.standIn, err = standin.New(ctx, r.Dependencies[0], r.clock, r.Secrets, nil)
		require.NoError(t, err)
		s.clock, r.standIns = r.clock, []*standin.StandIn{s.standIn}
		if !m.noDatabase {
			r.database = s
			s.running.Go(func() {
				for ; ctx.Err() == nil; s.sleep(101 * time.Millisecond) {
					_, _ = s.Read(ctx)
				}
			})
		}
		s.running.Go(func() {
			for m.pollsEvery > 0 && ctx.Err() == nil {
				s.running.Go(func() { s.attempt(ctx, "/status", 0, m.timeout) })
				s.sleep(m.pollsEvery)
			}
		})
		recorded, failure = r.record, r.run()
	})
	return recorded, failure
}
