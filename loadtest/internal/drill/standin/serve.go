package standin

import (
	"context"
	"errors"
	"hash/maphash"
	"io"
	"net/http"
	"strings"

	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/drill/secret"
)

// ServeHTTP logs the end of a call before it writes the last of the answer. The other way round, the
// caller's next call could arrive first, and a limit of 10 would be measured as 11.
func (s *StandIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// net/http notices that a caller has hung up only once the body has been read.
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxCallBody))
	// A saved id has one route, whether or not it happens to have a digit.
	route := strings.ReplaceAll(s.secrets.Hide(routeOf(r.Method, r.URL)), "/"+secret.Hidden, "/*")
	t, end, room := s.arrive(route, s.hash(r, body))
	giveUp := func(how record.End, status int) {
		if r.Context().Err() != nil {
			end(record.HungUp, 0)
			panic(http.ErrAbortHandler) // a caller that closed only its own half must not read an empty 200
		}
		end(how, status)
		http.Error(w, "lab drill: "+http.StatusText(status), status)
	}
	if s.upstream == nil {
		body = nil
	}
	room = s.keep(len(body)) && room
	defer s.keep(-len(body))
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		giveUp(record.TooLarge, http.StatusRequestEntityTooLarge)
		return
	case err != nil:
		giveUp(record.HungUp, http.StatusBadRequest)
		return
	case !room:
		giveUp(record.NoRoom, http.StatusServiceUnavailable)
		return
	}

	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(s.open, cancel)()
	switch t.hold(ctx); {
	case ctx.Err() != nil:
		giveUp(record.Released, http.StatusServiceUnavailable)
	case t.fault == record.Drop:
		end(record.Failed, 0)
		panic(http.ErrAbortHandler)
	case t.fault.Status() != 0:
		if t.retryAfter && t.fault != record.Status500 {
			w.Header().Set("Retry-After", "1")
		}
		giveUp(record.Failed, t.fault.Status())
	case s.upstream == nil && t.body != nil:
		if !s.writeSlowly(ctx, w, t) {
			end(record.HungUp, 0)
			panic(http.ErrAbortHandler) // half an answer must not pass for a whole one
		}
		end(record.Answered, s.Reply.Status)
	case s.upstream == nil:
		end(record.Answered, s.Reply.Status)
		s.writeReply(w)
	case t.fault == record.Hang:
		// The caller may have written this call off, and a late charge would be a surprise.
		giveUp(record.Released, http.StatusServiceUnavailable)
	default:
		defer end(record.HungUp, 0) // if the answer was cut short
		s.upstream.pass(w, r.WithContext(ctx), body, t, func(status int) { end(record.Answered, status) }, func() {
			if ctx.Err() != nil {
				giveUp(record.Released, http.StatusServiceUnavailable)
			} else {
				giveUp(record.UpstreamDown, http.StatusBadGateway)
			}
		})
	}
}

// hash is the same for a call that is sent again. It leaves out the headers, in which a trace or a count of attempts would differ.
func (s *StandIn) hash(r *http.Request, body []byte) uint64 {
	return maphash.Comparable(s.seed, [...]string{r.Method, r.URL.RequestURI(), r.Header.Get("Idempotency-Key"), string(body)})
}

func (s *StandIn) writeReply(w http.ResponseWriter) {
	for name, value := range s.Reply.Headers {
		w.Header().Set(name, value)
	}
	w.WriteHeader(s.Reply.Status)
	_, _ = io.WriteString(w, s.Reply.Body) // the call has ended, whether or not its caller reads this
}
