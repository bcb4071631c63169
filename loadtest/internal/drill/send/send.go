// Package send sends a drill's requests to the service, one by one or as an open-loop load, and logs the answers.
package send

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/drill/record"
	"headroom/loadtest/internal/drill/secret"
)

// A Sender is safe for concurrent use.
type Sender struct {
	requests  []file.Request
	secrets   *secret.Set
	transport http.RoundTripper
	clock     record.Clock
	deadline  time.Duration
	login     login
	digits    digits

	open    context.Context
	running sync.WaitGroup
	rates   chan []float64

	mu         sync.Mutex
	log        []record.Exchange
	stalls     []record.Span
	unanswered int
	leaveAfter []time.Duration
	// sent counts each request, and failures has the first failure of each since Forget.
	sent     []int
	failures map[int]Example
}

// Options are what a Sender needs besides the file.
type Options struct {
	Transport http.RoundTripper
	Clock     record.Clock
	// Deadline is how long it waits for an answer. That must outlast a hang: many services give up a call
	// when their own client leaves, which would look like a timeout.
	Deadline time.Duration
}

// New sends nothing until it is told to. When ctx ends, it hangs up on the requests that are unanswered.
func New(ctx context.Context, d *file.Drill, requests []file.Request, o Options) *Sender {
	s := &Sender{
		requests: requests, secrets: d.Secrets, transport: o.Transport, clock: o.Clock, deadline: o.Deadline,
		login: login{steps: d.Login}, digits: newDigits(), open: ctx, rates: make(chan []float64),
		sent: make([]int, len(requests)), failures: map[int]Example{},
	}
	s.running.Go(s.keepSchedule)
	return s
}

// Wait returns when the context has ended, and every request with it.
func (s *Sender) Wait() { s.running.Wait() }

// One sends a request now, and returns its index in the log.
func (s *Sender) One(request int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	index, turn := len(s.log), s.sent[request]
	s.log = append(s.log, record.Exchange{Request: request, Sent: s.clock(), Ended: record.Never})
	s.sent[request]++
	s.unanswered++
	ctx, cancel := s.stay(request, turn)
	s.running.Go(func() {
		defer cancel()
		got := s.exchange(ctx, s.requests[request], turn)
		if got.failure >= record.TimedOut && errors.Is(context.Cause(ctx), errLeft) {
			got = outcome{failure: record.Left}
		}
		if s.open.Err() == nil {
			s.ended(index, got)
		}
	})
	return index
}

func (s *Sender) ended(index int, got outcome) {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := &s.log[index]
	e.Ended, e.Status, e.Failure = s.clock(), got.status, got.failure
	s.unanswered--
	if _, known := s.failures[e.Request]; !known && got.failure != 0 && got.failure != record.Left {
		s.failures[e.Request] = s.example(got)
	}
}

// Exchange returns one entry of the log.
func (s *Sender) Exchange(index int) record.Exchange {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log[index]
}

// Log returns every request so far, and the stretches in which the sender was behind its schedule.
func (s *Sender) Log() ([]record.Exchange, []record.Span) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.log), slices.Clone(s.stalls)
}

// Unanswered is how many requests are open.
func (s *Sender) Unanswered() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.unanswered
}

// FirstFailure describes the first failure of a request since Forget.
func (s *Sender) FirstFailure(request int) Example {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failures[request]
}

// Forget makes room for newer failures.
func (s *Sender) Forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.failures)
}
