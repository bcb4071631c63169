package drill

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/load"
)

// The ceilings of one stretch of traffic.
const (
	maxTrafficLength = 30 * time.Minute
	maxUnanswered    = 8000
)

// healthRate is how many times a second the health route is asked.
const healthRate = 5

func healthRequest(url string) file.Request {
	return file.Request{Name: "health", Method: http.MethodGet, URL: url, Rate: healthRate}
}

// clientDeadline is how long we wait for an answer. It must outlast a hang: many services give up a call
// when their own client leaves, which would look like a timeout.
func clientDeadline(timeoutWithin time.Duration) time.Duration { return timeoutWithin + 30*time.Second }

// exchange is one request to the service. While it is unanswered, ended is zero.
type exchange struct {
	request     int // an index of the requests that the traffic was started with
	sent, ended time.Time
	// lateness is how long after it was due it was sent.
	lateness time.Duration
	// status is 0 if there was no answer, and then failure says why.
	status  int
	failure load.Failure
}

// traffic is an open-loop load on the service, and its log. It is safe for concurrent use.
type traffic struct {
	started time.Time
	cancel  context.CancelFunc
	// done is closed when k6 has exited. Before stop is called, that is a failure, and stop returns it.
	done chan struct{}
	err  error

	mu      sync.Mutex
	log     []exchange
	stalled []load.Stall
	unsent  []time.Time
}

// startTraffic returns once the requests are being sent. They are until ctx ends or stop is called.
func startTraffic(ctx context.Context, k6 load.Driver, requests []file.Request, deadline time.Duration) (*traffic, error) {
	running, cancel := context.WithCancel(ctx)
	t := &traffic{cancel: cancel, done: make(chan struct{})}
	started := make(chan time.Time, 1)
	go func() {
		defer close(t.done)
		err := k6.Send(running, load.Requests{
			Requests: requests, Deadline: deadline, Duration: maxTrafficLength, MaxUnanswered: maxUnanswered,
			OnStart: func(at time.Time) { started <- at },
			OnSent:  t.onSent, OnEnded: t.onEnded, OnSkipped: t.onSkipped, OnStall: t.onStall,
		})
		switch {
		case running.Err() != nil:
			t.err = context.Cause(ctx)
		case err == nil:
			t.err = errors.New("the load reached its ceiling of " + maxTrafficLength.String())
		default:
			t.err = err
		}
	}()
	select {
	case t.started = <-started:
		return t, nil
	case <-t.done:
		return nil, t.stop()
	}
}

// stop ends the load and hangs up on the requests that are unanswered, which stay so in the log.
func (t *traffic) stop() error {
	t.cancel()
	<-t.done
	return t.err
}

// exchanges returns every request so far, in the order in which they were sent.
func (t *traffic) exchanges() []exchange {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.log)
}

// stalls returns the stretches in which k6 did not run.
func (t *traffic) stalls() []load.Stall {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clip(t.stalled)
}

// skipped returns the times at which requests were not sent, because of maxUnanswered or a long stall.
func (t *traffic) skipped() []time.Time {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clip(t.unsent)
}

func (t *traffic) onSent(s load.Sent) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.log = append(t.log, exchange{request: s.Request, sent: s.At, lateness: s.Lateness})
}

func (t *traffic) onEnded(e load.Ended) {
	t.mu.Lock()
	defer t.mu.Unlock()
	logged := &t.log[e.Number]
	logged.ended, logged.status, logged.failure = e.At, e.Status, e.Failure
}

func (t *traffic) onSkipped(at time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unsent = append(t.unsent, at)
}

func (t *traffic) onStall(s load.Stall) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stalled = append(t.stalled, s)
}
