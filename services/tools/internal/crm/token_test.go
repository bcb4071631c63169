package crm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/metric/noop"

	"headroom/services/platform/gate"
	"headroom/services/platform/outbound"
)

// issuer gives the tokens t1, t2 and so on, each good for two minutes, once before returns nil.
type issuer struct {
	calls  atomic.Int64
	before func() error
}

func (i *issuer) fetch(context.Context) (Token, error) {
	n := i.calls.Add(1)
	if i.before != nil {
		if err := i.before(); err != nil {
			return Token{}, err
		}
	}
	return Token{fmt.Sprint("t", n), time.Now().Add(time.Minute), time.Now().Add(2 * time.Minute)}, nil
}

func get(t *testing.T, tokens Tokens) string {
	value, err := tokens.Get(t.Context())
	assert.NoError(t, err)
	return value
}

func eachCache(t *testing.T, test func(*testing.T, *issuer, Tokens)) {
	for name, build := range map[string]func(Fetch) Tokens{
		"single_flight": func(f Fetch) Tokens { return &SingleFlight{Fetch: f} },
		"in_lock":       func(f Fetch) Tokens { return &InLock{Fetch: f} },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				i := &issuer{}
				test(t, i, build(i.fetch))
			})
		})
	}
}

func TestManyCallersCauseOneFetch(t *testing.T) {
	eachCache(t, func(t *testing.T, i *issuer, tokens Tokens) {
		var callers sync.WaitGroup
		for range 100 {
			callers.Go(func() { assert.Equal(t, "t1", get(t, tokens)) })
		}
		callers.Wait()
		assert.EqualValues(t, 1, i.calls.Load())
	})
}

func TestALateRefusalDoesNotDropTheNewToken(t *testing.T) {
	eachCache(t, func(t *testing.T, _ *issuer, tokens Tokens) {
		tokens.Forget(get(t, tokens))
		require.Equal(t, "t2", get(t, tokens))
		tokens.Forget("t1")
		assert.Equal(t, "t2", get(t, tokens))
	})
}

func TestAFailedRefreshKeepsTheOldTokenUntilItExpires(t *testing.T) {
	eachCache(t, func(t *testing.T, i *issuer, tokens Tokens) {
		get(t, tokens)
		down := errors.New("down")
		i.before = func() error { return down }
		time.Sleep(time.Minute)
		assert.Equal(t, "t1", get(t, tokens))
		time.Sleep(time.Minute)
		_, err := tokens.Get(t.Context())
		assert.ErrorIs(t, err, down)
	})
}

func TestInLockHoldsItsLockThroughARefresh(t *testing.T) {
	i := &issuer{}
	tokens := &InLock{Fetch: i.fetch}
	i.before = func() error {
		assert.False(t, tokens.mu.TryLock())
		return nil
	}
	assert.Equal(t, "t1", get(t, tokens))
}

func TestSingleFlightServesTheOldTokenThroughARefresh(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		i, land := &issuer{}, make(chan error)
		tokens := &SingleFlight{Fetch: i.fetch}
		get(t, tokens)
		i.before = func() error { return <-land }
		time.Sleep(time.Minute)
		for range 100 {
			assert.Equal(t, "t1", get(t, tokens))
			synctest.Wait()
		}
		close(land)
		synctest.Wait()
		assert.Equal(t, "t2", get(t, tokens))
		assert.EqualValues(t, 2, i.calls.Load())
	})
}

func TestAFlightOutlivesTheCallerWhoBeganIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		i := &issuer{before: func() error { time.Sleep(2 * time.Second); return nil }}
		tokens := &SingleFlight{Fetch: i.fetch}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := tokens.Get(ctx)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, "t1", get(t, tokens))
	})
}

func TestAPanicInAFlightIsAnError(t *testing.T) {
	tokens := &SingleFlight{Fetch: func(context.Context) (Token, error) { panic("boom") }}
	_, err := tokens.Get(t.Context())
	assert.ErrorContains(t, err, "boom")
}

func TestNoTokenIsAskedForUntilTheCRMsRetryAfterHasPassed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		crm := &overloaded{}
		gates, err := gate.NewRegistry(noop.NewMeterProvider())
		require.NoError(t, err)
		remote, err := outbound.New("crm", outbound.Config{
			URL: "http://127.0.0.1", Transport: func(*http.Transport) (http.RoundTripper, error) { return crm, nil },
		}, gates)
		require.NoError(t, err)
		fetch := FetchFrom(remote)
		for _, left := range []time.Duration{3, 2, 1, 3} {
			_, err := fetch(t.Context())
			assert.Equal(t, left*time.Second, outbound.RetryAfter(err))
			time.Sleep(time.Second)
		}
		assert.Equal(t, 2, crm.calls)
	})
}

type overloaded struct{ calls int }

func (o *overloaded) RoundTrip(*http.Request) (*http.Response, error) {
	o.calls++
	return &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"3"}}, Body: http.NoBody}, nil
}
