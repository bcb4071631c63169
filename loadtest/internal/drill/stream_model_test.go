package drill

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
)

// streaming is how a model reads an answer. With nothing set it is sound, and its timeout is one for each read.
type streaming struct {
	// events is 12 unless it is set.
	events int
	// These are sound too.
	totalTimeout, ignoresBody, writesEachEvent, staysWhenLeft bool

	timeoutEndsAtHeaders, limitEndsAtHeaders bool
	// These two begin at the first event.
	inTransaction, holdsConnection bool
	// One in so many of the clients that leave loses it.
	leaksPermit, leaksConnection int64
	// One in so many timeouts loses its permit.
	timeoutLeaks int64
}

func (m *streaming) reply() string {
	if m == nil {
		return `{"paid":true}`
	}
	return strings.Repeat("data: word\n\n", cmp.Or(m.events, 12))
}

// wire hands each piece of an answer to its reader, as its status. One that nobody reads fits in its buffer.
type wire struct {
	*httptest.ResponseRecorder
	pieces chan int
}

func (w wire) Write(p []byte) (int, error) {
	w.pieces <- w.Code
	return len(p), nil
}

func (w wire) WriteString(text string) (int, error) { return w.Write([]byte(text)) }

func (s *service) openStream(ctx context.Context, order int64) <-chan int {
	w := wire{httptest.NewRecorder(), make(chan int, 100)}
	s.running.Go(func() {
		defer close(w.pieces)
		defer func() {
			if p := recover(); p != nil {
				w.pieces <- dropped
				assert.Equal(s.t, http.ErrAbortHandler, p)
			}
		}()
		s.standIn.ServeHTTP(w, httptest.NewRequestWithContext(ctx, http.MethodPost, "/chat", io.NopCloser(strings.NewReader(fmt.Sprint(order)))))
	})
	return w.pieces
}

// take returns a release that may be called twice, or nil if no slot came free.
func (s *service) take(of slots, wait time.Duration, lost func() bool) (release func()) {
	select {
	case of <- struct{}{}:
	case <-time.After(max(wait, time.Microsecond)):
		return nil
	case <-s.ctx.Done():
		return nil
	}
	return sync.OnceFunc(func() {
		if !lost() {
			<-of
		}
	})
}

func (s *service) chat(client context.Context) int {
	m, order := s.streams, s.orders.Add(1)
	leaks := func(oneIn int64) func() bool {
		return func() bool { return oneIn > 0 && client.Err() != nil && s.errors.Add(1)%oneIn == 0 }
	}
	timedOut := false
	release := s.take(s.permits, 0, func() bool {
		return leaks(m.leaksPermit)() || timedOut && m.timeoutLeaks > 0 && s.errors.Add(1)%m.timeoutLeaks == 0
	})
	if release == nil {
		return http.StatusServiceUnavailable
	}
	defer release()
	if s.query() != http.StatusOK || !s.mayCall(0) {
		return http.StatusServiceUnavailable
	}
	parent := client
	if m.staysWhenLeft || m.ignoresBody {
		parent = s.ctx
	}
	ctx, hangUp := context.WithCancel(parent)
	timer := time.AfterFunc(s.timeout, hangUp)
	pieces := s.openStream(ctx, order)
	status := <-pieces
	if status == http.StatusOK && m.limitEndsAtHeaders {
		release()
	}
	if status == http.StatusOK && !m.ignoresBody {
		status = s.readEvents(pieces, timer, order)
	}
	timedOut = ctx.Err() != nil && client.Err() == nil
	s.sleep(time.Millisecond)
	if s.note(status); status != http.StatusOK {
		status = http.StatusBadGateway
	}
	if m.leaksConnection > 0 {
		if giveBack := s.take(s.conns, s.poolWait, leaks(m.leaksConnection)); giveBack != nil {
			giveBack()
		}
	}
	return status
}

func (s *service) readEvents(pieces <-chan int, timer *time.Timer, order int64) int {
	m := s.streams
	if m.timeoutEndsAtHeaders {
		timer.Stop()
	}
	if m.inTransaction || m.holdsConnection {
		release := s.take(s.conns, s.poolWait, func() bool { return false })
		if release == nil {
			return http.StatusServiceUnavailable
		}
		defer release()
		s.statement()
	}
	begin := func() { s.locked(func() { s.transactions[order] = s.clock() }) }
	commit := func() { s.locked(func() { delete(s.transactions, order) }) }
	if m.inTransaction {
		begin()
		defer commit()
	}
	for status := http.StatusOK; status != 0; status = <-pieces {
		if status != http.StatusOK {
			return status
		} else if !m.totalTimeout && !m.timeoutEndsAtHeaders {
			timer.Reset(s.timeout)
		}
		if m.writesEachEvent {
			begin()
			s.query()
			commit()
		}
	}
	return http.StatusOK
}
