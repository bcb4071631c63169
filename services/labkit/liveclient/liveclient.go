// Package liveclient is an outbound client whose settings can change while it is in use.
package liveclient

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync/atomic"

	"headroom/services/labkit/livegate"
	"headroom/services/platform/gate"
	"headroom/services/platform/outbound"
)

// Client sends each call to an outbound.Client that has the latest settings. Each is a copy of the one
// before, so they share the connections, the counts, the calls to drain and every part that has not changed.
type Client struct {
	name     string
	meter    *gate.Meter
	bulkhead *livegate.Gate
	config   outbound.Config
	current  atomic.Pointer[outbound.Client]
}

// New returns a client that reports under name. Each of wraps may wrap its Bulkhead and its transport.
func New(name string, c outbound.Config, gates *gate.Registry, wraps ...func(*outbound.Client)) (*Client, error) {
	first, err := outbound.New(name, c, gates)
	if err != nil {
		return nil, err
	}
	meter := gates.Meter(name)
	client := &Client{name: name, meter: meter, bulkhead: livegate.New(meter), config: c}
	client.bulkhead.Configure(c.Bulkhead)
	first.Bulkhead = client.bulkhead
	for _, wrap := range wraps {
		wrap(first)
	}
	client.current.Store(first)
	return client, nil
}

// Configure applies all of config but the URL, the headers and the transport to later calls. Calls of Configure must not overlap.
func (c *Client) Configure(config outbound.Config) {
	c.bulkhead.Configure(config.Bulkhead)
	next := *c.Current()
	next.Timeout, next.Linger = config.Timeout, config.Linger
	next.IdleTimeout = cmp.Or(config.IdleTimeout, next.IdleTimeout)
	if config.Retry != c.config.Retry {
		next.Retrier = outbound.NewRetrier(config.Retry)
	}
	if config.Breaker != c.config.Breaker {
		breaker, err := outbound.NewBreaker(c.name, config.Breaker, c.meter)
		if err = errors.Join(err, next.Breaker.Unregister()); err != nil {
			slog.Warn("the breaker's state may be reported wrongly", "resource", c.name, "error", err)
		}
		next.Breaker = breaker
	}
	c.config = config
	c.current.Store(&next)
}

// Current returns the client that has the settings in force. Of later changes it follows only the bulkhead's.
func (c *Client) Current() *outbound.Client { return c.current.Load() }

// Get implements outbound.Caller.
func (c *Client) Get(ctx context.Context, path string, header http.Header) (outbound.Response, error) {
	return c.Current().Get(ctx, path, header)
}

// Do implements outbound.Caller.
func (c *Client) Do(ctx context.Context, priority outbound.Priority, request outbound.Request) (outbound.Response, error) {
	return c.Current().Do(ctx, priority, request)
}

// Stream implements outbound.Caller.
func (c *Client) Stream(ctx context.Context, request outbound.Request) (*outbound.Stream, error) {
	return c.Current().Stream(ctx, request)
}

// Admit implements outbound.Caller.
func (c *Client) Admit(ctx context.Context, priority outbound.Priority) (context.Context, *outbound.Permit, error) {
	return c.Current().Admit(ctx, priority)
}

// Drain implements outbound.Caller.
func (c *Client) Drain(ctx context.Context) { c.Current().Drain(ctx) }
