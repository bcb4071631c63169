// Package outbound calls another service. Each dependency gets a client of its own, and with it a
// bulkhead, a breaker, a timeout and an HTTP transport, so that a slow one cannot use up what the
// others need. From the outside in, a call passes retry, bulkhead, breaker and timeout.
package outbound

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"headroom/services/platform/gate"
)

// Priority is for a call that must not be shed with the crowd. The zero value is an ordinary call.
type Priority struct {
	// Bulkhead is the call's priority at the bulkhead.
	Bulkhead gate.Priority
	// OwnBreaker keeps the failures of ordinary calls from opening the breaker for this one.
	OwnBreaker bool
}

// Bulkhead is what a Client needs of a gate.Gate.
type Bulkhead interface {
	AcquireWith(context.Context, gate.Priority) (_ context.Context, release func(), _ error)
	Limited() bool
}

// Caller is what code that calls a dependency needs of a Client.
type Caller interface {
	Get(ctx context.Context, path string, header http.Header) (Response, error)
	Do(context.Context, Priority, Request) (Response, error)
	Stream(context.Context, Request) (*Stream, error)
	Admit(context.Context, Priority) (context.Context, *Permit, error)
	Drain(context.Context)
}

// Client calls one dependency. Make it with New. As with an http.Client, its exported parts may be
// replaced before its first call, and a copy of it shares the parts that are not replaced.
type Client struct {
	Retrier         *Retrier
	Bulkhead        Bulkhead
	Breaker         *Breaker
	Timeout, Linger time.Duration
	IdleTimeout     time.Duration
	HTTP            *http.Client

	name       string
	endpoint   endpoint
	meter      *gate.Meter
	counts     *counts
	background *background
}

// New returns a client that reports under name.
func New(name string, c Config, gates *gate.Registry) (*Client, error) {
	if gates == nil {
		return nil, fmt.Errorf("the client of %s needs a gate.Registry", name)
	}
	endpoint, err := newEndpoint(c)
	if err != nil {
		return nil, fmt.Errorf("%s's %w", name, err)
	}
	httpClient, err := newHTTPClient(name, c)
	if err != nil {
		return nil, fmt.Errorf("%s's transport: %w", name, err)
	}
	meter := gates.Add(Gate(name))
	breaker, err := NewBreaker(name, c.Breaker, meter)
	if err != nil {
		return nil, err
	}
	client := &Client{
		Retrier:     NewRetrier(c.Retry),
		Bulkhead:    gate.New(meter, c.Bulkhead),
		Breaker:     breaker,
		Timeout:     cmp.Or(max(c.Timeout, 0), defaults.Timeout),
		Linger:      c.Linger,
		IdleTimeout: cmp.Or(max(c.IdleTimeout, 0), defaults.IdleTimeout),
		HTTP:        httpClient,

		name:       name,
		endpoint:   endpoint,
		meter:      meter,
		counts:     &counts{},
		background: newBackground(),
	}
	return client, client.counts.report(name)
}

// Get takes a permit, calls and gives the permit back, retrying as configured. No permit is held
// between attempts.
func (c *Client) Get(ctx context.Context, path string, header http.Header) (Response, error) {
	return c.Do(ctx, Priority{}, Request{Method: http.MethodGet, Path: path, Header: header})
}

// Do is Get for any request that is safe to repeat, and for one with priority.
func (c *Client) Do(ctx context.Context, priority Priority, request Request) (Response, error) {
	response, err := c.Retrier.run(ctx, c.counts, func() (Response, error) {
		ctx, permit, err := c.Admit(ctx, priority)
		if err != nil {
			return Response{}, err
		}
		defer permit.Release()
		return permit.Send(ctx, request)
	})
	return response, c.countShed(err)
}

// countShed returns err. The dependency's 503 or 429 becomes our 503, so it counts as ours do.
func (c *Client) countShed(err error) error {
	if failure, ok := errors.AsType[*Failure](err); ok && failure.Outcome == Shed {
		_ = c.meter.Refuse(gate.Unavailable)
	}
	return err
}
