package drill

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"sync"
	"syscall"
	"time"

	"headroom/loadtest/internal/drill/file"
)

// The ceilings of one stand-in.
const (
	maxHeldCalls = 4000
	maxCallBody  = 1 << 20
	// maxHeldBytes bounds the bodies that wait to be passed to the upstream.
	maxHeldBytes = 256 << 20
)

// releaseWithin is how long the last answers get to leave once a stand-in is closed.
const releaseWithin = time.Second

// A standIn takes the place of one dependency, and logs every call to it. It is safe for concurrent use.
type standIn struct {
	reply    *file.Reply
	upstream *upstream
	address  string

	open    context.Context
	release context.CancelFunc
	closed  chan struct{}

	mu        sync.Mutex
	behaviour behaviour
	changed   chan struct{} // closed when behaviour is replaced
	// hangEnded is when the latest hang was ended.
	hangEnded time.Time
	log       []call
	held      int
	heldBytes int
}

// startStandIn listens, and behaves normally, until ctx ends or close is called.
func startStandIn(ctx context.Context, dependency file.Dependency) (_ *standIn, err error) {
	s := &standIn{reply: dependency.Reply, changed: make(chan struct{}), closed: make(chan struct{})}
	if s.reply == nil {
		if s.upstream, err = newUpstream(dependency.Upstream); err != nil {
			return nil, fmt.Errorf("dependency %s: %w", dependency.Name, err)
		}
	}
	listener, err := net.Listen("tcp", dependency.Listen)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("dependency %s: another program already listens on %s. Stop it, or give listen a free port and point your service at that port",
			dependency.Name, dependency.Listen)
	} else if err != nil {
		return nil, fmt.Errorf("dependency %s: %w", dependency.Name, err)
	}
	s.address = listener.Addr().String()
	s.open, s.release = context.WithCancel(ctx)

	// The log is discarded because its lines can quote a URL, with a secret in it.
	server := &http.Server{Handler: s, Protocols: new(http.Protocols), ErrorLog: log.New(io.Discard, "", 0)}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	// With the usual 250, a caller that keeps to one connection would seem to have a limit.
	server.HTTP2 = &http.HTTP2Config{MaxConcurrentStreams: 2 * maxHeldCalls}
	served := make(chan error, 1)
	go func() { served <- server.Serve(listener) }()
	context.AfterFunc(s.open, func() {
		defer close(s.closed)
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseWithin)
		defer cancel()
		_ = server.Shutdown(grace) // Close deals with whatever is left
		_ = server.Close()
		<-served
		if s.upstream != nil {
			s.upstream.transport.CloseIdleConnections()
		}
	})
	return s, nil
}

// close answers every held call with a 503, and returns when the port is free.
func (s *standIn) close() {
	s.release()
	<-s.closed
}

// set changes the behaviour, also for the calls that are held.
func (s *standIn) set(b behaviour) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.behaviour.hangs {
		s.hangEnded = time.Now()
	}
	s.behaviour = b
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *standIn) current() (behaviour, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.behaviour, s.changed
}

// hasHung reports whether a call that is still held was in flight during a hang.
func (s *standIn) hasHung(arrived time.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.hangEnded.After(arrived)
}

// calls returns every call so far, in order of arrival.
func (s *standIn) calls() []call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.log)
}

// inFlight is the number of calls that have arrived and not ended.
func (s *standIn) inFlight() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.held
}

// arrive logs a call, and reports whether there is room for it. Only the first use of end counts.
func (s *standIn) arrive() (at time.Time, end func(callEnd, int), room bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at, index := time.Now(), len(s.log)
	s.log = append(s.log, call{arrived: at})
	s.held++
	return at, func(how callEnd, status int) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.log[index].how == callInFlight {
			s.log[index] = call{arrived: at, ended: time.Now(), how: how, status: status}
			s.held--
		}
	}, s.held <= maxHeldCalls
}

// keep counts bytes that are taken or given back, and reports whether the total is within its ceiling.
func (s *standIn) keep(bytes int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heldBytes += bytes
	return s.heldBytes <= maxHeldBytes
}
