package drill

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"time"
)

// ServeHTTP logs the end of a call before it writes the answer. The other way round, the caller's next
// call could arrive first, and a limit of 10 would be measured as 11.
func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	arrived, end, room := s.arrive()
	giveUp := func(how callEnd, status int) {
		if r.Context().Err() != nil {
			end(callHungUp, 0)
			panic(http.ErrAbortHandler) // a caller that closed only its own half must not read an empty 200
		}
		end(how, status)
		http.Error(w, "lab drill: "+http.StatusText(status), status)
	}
	if !room {
		giveUp(callRefused, http.StatusServiceUnavailable)
		return
	}

	// net/http notices that a caller has hung up only once the body has been read.
	var body bytes.Buffer
	into := io.Discard
	if s.upstream != nil {
		into = &body
	}
	_, err := io.Copy(into, http.MaxBytesReader(w, r.Body, maxCallBody))
	room = s.keep(body.Len())
	defer s.keep(-body.Len())
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		giveUp(callTooLarge, http.StatusRequestEntityTooLarge)
		return
	case err != nil:
		giveUp(callHungUp, http.StatusBadRequest)
		return
	case !room:
		giveUp(callRefused, http.StatusServiceUnavailable)
		return
	}

	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(s.open, cancel)()
	switch last := s.hold(ctx, arrived); {
	case ctx.Err() != nil:
		giveUp(callReleased, http.StatusServiceUnavailable)
	case last.status != 0:
		giveUp(callFailed, last.status)
	case s.upstream == nil:
		end(callAnswered, s.reply.Status)
		s.writeReply(w)
	case s.hasHung(arrived):
		// The caller may have written this call off, and a late charge would be a surprise.
		giveUp(callReleased, http.StatusServiceUnavailable)
	default:
		s.upstream.pass(w, r.WithContext(ctx), body.Bytes(), func(status int) { end(callAnswered, status) }, func() {
			if ctx.Err() != nil {
				giveUp(callReleased, http.StatusServiceUnavailable)
			} else {
				giveUp(callUpstreamDown, http.StatusBadGateway)
			}
		})
	}
}

// hold waits until ctx ends or a behaviour lets the call go, and returns that behaviour.
func (s *standIn) hold(ctx context.Context, arrived time.Time) behaviour {
	for {
		b, changed := s.current()
		var due <-chan time.Time
		if !b.hangs {
			left := time.Until(arrived.Add(b.delay))
			if left <= 0 {
				return b
			}
			due = time.After(left)
		}
		select {
		case <-ctx.Done():
			return b
		case <-changed:
		case <-due:
		}
	}
}

func (s *standIn) writeReply(w http.ResponseWriter) {
	for name, value := range s.reply.Headers {
		w.Header().Set(name, value)
	}
	w.WriteHeader(s.reply.Status)
	_, _ = io.WriteString(w, s.reply.Body) // the call has ended, whether or not its caller reads this
}
