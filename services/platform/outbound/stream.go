package outbound

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"
)

var errIdle = errors.New("nothing arrived within the idle timeout")

// Stream is an answer whose body is read as it arrives, with no limit on its size. Its status is one
// that a Response can have, so check it before you relay the body.
type Stream struct {
	Status int
	Header http.Header

	body    io.ReadCloser
	permit  *Permit
	request Request

	wanted, connected context.Context
	hangUp            context.CancelCauseFunc
	idle              *time.Timer

	counted sync.Once
	failure error
	release func()
}

// Stream takes a permit and makes a call, once. It returns when the answer's headers have come, and
// its errors are those of Do. The caller must close the stream, which keeps the permit until then.
//
// IdleTimeout bounds the wait for the headers and each Read, and only ctx bounds the whole call.
// When ctx ends the stream is closed at once, since hanging up is what tells a dependency to stop
// producing. So Timeout, Linger and Request.Late do not apply.
func (c *Client) Stream(ctx context.Context, request Request) (*Stream, error) {
	ctx, permit, err := c.Admit(ctx, Priority{})
	if err != nil {
		return nil, err
	}
	s := &Stream{permit: permit, request: request, wanted: ctx}
	s.connected, s.hangUp = context.WithCancelCause(ctx)
	done := c.background.add(func() { s.hangUp(nil) })
	s.idle = time.AfterFunc(c.IdleTimeout, func() { s.hangUp(errIdle) })
	s.release = sync.OnceFunc(func() {
		s.hangUp(nil)
		if s.body != nil {
			_ = s.body.Close() // the outcome has been counted
		}
		permit.Release()
		done()
	})

	response, err := c.send(s.connected, ctx, request) //nolint:bodyclose // release closes it
	s.idle.Stop()
	if err == nil {
		s.Status, s.Header, s.body = response.StatusCode, response.Header, response.Body
	}
	if err != nil || !usable(s.Status) {
		defer s.release()
		return nil, c.countShed(s.end(err))
	}
	context.AfterFunc(s.connected, func() {
		_ = s.end(s.connected.Err()) // the next Read returns it
		s.release()
	})
	return s, nil
}

// Read returns io.EOF after a whole body, and a *Failure if the body was cut short.
func (s *Stream) Read(p []byte) (int, error) {
	// The timer runs only in here: a reader that is slow says nothing of the dependency.
	s.idle.Reset(s.permit.client.IdleTimeout)
	n, err := s.body.Read(p)
	s.idle.Stop()
	if n > 0 && s.Status/100 == 2 {
		s.permit.passProbe()
	}
	if err == nil {
		return n, nil
	}
	cause := err
	if errors.Is(err, io.EOF) {
		cause = nil
	}
	if failure := s.end(cause); failure != nil {
		return n, failure
	}
	return n, err
}

// Close hangs up and gives the permit back. A caller that closes before the end has read all that it
// wanted, so the call counts as answered. Later calls do nothing.
func (s *Stream) Close() error {
	_ = s.end(s.connected.Err()) // Read reports failures
	s.release()
	return nil
}

// end counts the call the first time, and returns its failure every time.
func (s *Stream) end(err error) error {
	s.counted.Do(func() {
		wanted, idle := s.wanted, errors.Is(context.Cause(s.connected), errIdle)
		if !idle {
			wanted = s.connected // which Drain ends too, and that says nothing of the dependency
		} else if err != nil {
			err = errIdle
		}
		s.failure = s.permit.finish(wanted, s.request, Response{Status: s.Status, Header: s.Header}, err, idle)
	})
	return s.failure
}
