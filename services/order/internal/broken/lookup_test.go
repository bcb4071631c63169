package broken

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/metric/noop"

	"headroom/services/order/internal/sessions"
	"headroom/services/platform/gate"
)

func lookUp(t *testing.T, finder sessions.Finder, token string) {
	session, err := finder.Lookup(t.Context(), token)
	assert.NoError(t, err)
	assert.EqualValues(t, len(token), session.UserID)
}

// stalled returns a cache that has the token "known", and whose other loads wait for finish.
func stalled(t *testing.T) (cache *sessions.Cache, loads *atomic.Int64, finish func()) {
	loads, finished := new(atomic.Int64), make(chan struct{})
	config := sessions.Config{Size: 2, TTL: time.Hour, LoadTimeout: time.Hour}
	load := func(_ context.Context, token string) (sessions.Session, error) {
		if token != "known" {
			loads.Add(1)
			<-finished
		}
		return sessions.Session{UserID: int64(len(token)), ExpiresAt: time.Now().Add(time.Hour)}, nil
	}
	cache, err := sessions.NewCache(config, load, load)
	require.NoError(t, err)
	lookUp(t, Narrow{cache}, "known")
	return cache, loads, func() { close(finished) }
}

func TestTheLockedLookupMakesACacheHitWaitForALoad(t *testing.T) {
	gates, err := gate.NewRegistry(noop.NewMeterProvider())
	require.NoError(t, err)
	cache, loads, finish := stalled(t)
	locked := &Locked{Cache: cache, Meter: gates.Add(gate.Spec{Name: "sessions"})}
	var callers sync.WaitGroup
	defer callers.Wait()
	defer finish()

	callers.Go(func() { lookUp(t, locked, "new") })
	require.Eventually(t, func() bool { return loads.Load() == 1 }, time.Minute, time.Millisecond)
	callers.Go(func() { lookUp(t, locked, "known") })
	assert.Eventually(t, func() bool { return locked.Meter.Stats().Waiting == 1 }, time.Minute, time.Millisecond)
}

func TestTheNarrowLookupLoadsATokenOnceForEachCaller(t *testing.T) {
	cache, loads, finish := stalled(t)
	var callers sync.WaitGroup
	defer callers.Wait()
	defer finish()
	for range 10 {
		callers.Go(func() { lookUp(t, Narrow{cache}, "new") })
	}
	assert.Eventually(t, func() bool { return loads.Load() == 10 }, time.Minute, time.Millisecond)
}
