package adaptive

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
)

type showsLoadKey struct{}

// measure returns a context whose call sets showsLoad if its time says how busy the dependency is. It
// stays false if no call is made, as when the breaker is open.
func measure(ctx context.Context) (_ context.Context, showsLoad *atomic.Bool) {
	showsLoad = new(atomic.Bool)
	return context.WithValue(ctx, showsLoadKey{}, showsLoad), showsLoad
}

type measuring struct{ next http.RoundTripper }

// RoundTrip leaves out errors and refusals, which are often quick and would raise the limit. A call
// that ran out of time counts: without it the limit would not fall when every call times out.
func (m measuring) RoundTrip(r *http.Request) (*http.Response, error) {
	sent := r.Context().Err() == nil
	response, err := m.next.RoundTrip(r)
	if showsLoad, ok := r.Context().Value(showsLoadKey{}).(*atomic.Bool); ok && sent {
		answered := err == nil && response.StatusCode < http.StatusInternalServerError && response.StatusCode != http.StatusTooManyRequests
		showsLoad.Store(answered || errors.Is(r.Context().Err(), context.DeadlineExceeded))
	}
	return response, err
}
