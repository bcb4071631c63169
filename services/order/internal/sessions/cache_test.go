package sessions

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	latency  = time.Second
	validFor = time.Hour
)

var config = Config{Size: 2, TTL: time.Minute, LoadTimeout: 5 * time.Second}

// withCache runs test against an auth service in which a token's user is its length.
func withCache(t *testing.T, test func(t *testing.T, cache *SingleFlight, loads *atomic.Int64)) {
	synctest.Test(t, func(t *testing.T) {
		var loads atomic.Int64
		load := func(ctx context.Context, token string) (Session, error) {
			loads.Add(1)
			switch token {
			case "bad":
				return Session{}, ErrBadToken
			case "panic":
				panic("a bug")
			case "hang":
				<-ctx.Done()
			}
			time.Sleep(latency)
			return Session{UserID: int64(len(token)), ExpiresAt: time.Now().Add(validFor)}, ctx.Err()
		}
		cache, err := NewCache(config, load, load)
		require.NoError(t, err)
		test(t, &SingleFlight{Cache: cache}, &loads)
	})
}

func lookUp(t *testing.T, cache Finder, tokens ...string) {
	t.Helper()
	for _, token := range tokens {
		session, err := cache.Lookup(t.Context(), token)
		assert.NoError(t, err)
		assert.EqualValues(t, len(token), session.UserID)
	}
}

func TestEachTokenIsLoadedOnceAndNoneWaitsForAnother(t *testing.T) {
	withCache(t, func(t *testing.T, cache *SingleFlight, loads *atomic.Int64) {
		start := time.Now()
		var callers sync.WaitGroup
		for range 50 {
			callers.Go(func() { lookUp(t, cache, "a", "a") })
			callers.Go(func() { lookUp(t, cache, "bb", "bb") })
		}
		callers.Wait()
		assert.EqualValues(t, 2, loads.Load())
		assert.Equal(t, latency, time.Since(start))
	})
}

func TestAFailureIsNotCached(t *testing.T) {
	for token, want := range map[string]string{"bad": ErrBadToken.Error(), "panic": "a bug", "hang": "deadline exceeded"} {
		withCache(t, func(t *testing.T, cache *SingleFlight, loads *atomic.Int64) {
			for range 2 {
				_, err := cache.Lookup(t.Context(), token)
				assert.ErrorContains(t, err, want)
			}
			assert.EqualValues(t, 2, loads.Load())
		})
	}
}

func TestTheCallerWhoBeganALoadCanLeaveWithoutFailingAnother(t *testing.T) {
	withCache(t, func(t *testing.T, cache *SingleFlight, loads *atomic.Int64) {
		start := time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), latency/2)
		defer cancel()
		go func() {
			_, err := cache.Lookup(ctx, "a")
			assert.ErrorIs(t, err, context.DeadlineExceeded)
			assert.Equal(t, latency/2, time.Since(start))
		}()
		synctest.Wait()
		lookUp(t, cache, "a")
		assert.EqualValues(t, 1, loads.Load())
	})
}

func TestALoadHasItsOwnTimeout(t *testing.T) {
	withCache(t, func(t *testing.T, cache *SingleFlight, _ *atomic.Int64) {
		start := time.Now()
		_, err := cache.Lookup(t.Context(), "hang")
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, config.LoadTimeout+latency, time.Since(start))
	})
}

func TestTheLeastRecentlyUsedSessionMakesRoom(t *testing.T) {
	withCache(t, func(t *testing.T, cache *SingleFlight, loads *atomic.Int64) {
		lookUp(t, cache, "a", "b", "a", "c", "a")
		assert.EqualValues(t, 3, loads.Load())
		assert.Equal(t, config.Size, cache.Cache.Entries.Len())
	})
}

func TestASessionIsTrustedUntilItsTTLOrItsExpiry(t *testing.T) {
	for ttl, trusted := range map[time.Duration]time.Duration{
		time.Minute:  time.Minute - latency, // counted from the question, for a log-out may follow it at once
		2 * validFor: validFor,
	} {
		withCache(t, func(t *testing.T, cache *SingleFlight, loads *atomic.Int64) {
			cache.Cache.Config.TTL = ttl
			lookUp(t, cache, "a")
			time.Sleep(trusted - time.Millisecond)
			lookUp(t, cache, "a")
			assert.EqualValues(t, 1, loads.Load())
			time.Sleep(time.Millisecond)
			lookUp(t, cache, "a")
			assert.EqualValues(t, 2, loads.Load())
		})
	}
}

func TestOnlyATokenThatWasGoodLastTimeIsRenewed(t *testing.T) {
	withCache(t, func(t *testing.T, cache *SingleFlight, loads *atomic.Int64) {
		cache.Cache.Renew = func(context.Context, string) (Session, error) { return Session{}, ErrBadToken }
		lookUp(t, cache, "a")
		time.Sleep(config.TTL)
		_, err := cache.Lookup(t.Context(), "a")
		assert.ErrorIs(t, err, ErrBadToken)
		assert.EqualValues(t, 1, loads.Load())

		lookUp(t, cache, "a")
		assert.EqualValues(t, 2, loads.Load(), "a logged-out token is an unknown one")
	})
}
