package blocked_test

import (
	"bytes"
	"net"
	"runtime"
	"runtime/trace"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/blocked"
)

const threshold = 10 * time.Millisecond

func record(t *testing.T, during func()) []byte {
	t.Helper()
	var out bytes.Buffer
	require.NoError(t, trace.Start(&out))
	func() {
		defer trace.Stop()
		during()
	}()
	return out.Bytes()
}

func analyze(t *testing.T, data []byte) blocked.Report {
	t.Helper()
	r, err := blocked.Analyze(bytes.NewReader(data), threshold)
	require.NoError(t, err)
	return r
}

// park runs wait in n goroutines, and returns when a goroutine dump shows them all in the given state.
func park(t *testing.T, all *sync.WaitGroup, n int, state string, wait func()) {
	t.Helper()
	dump := make([]byte, 1<<20)
	count := func() int { return bytes.Count(dump[:runtime.Stack(dump, true)], []byte("["+state)) }
	want := count() + n
	for range n {
		all.Go(wait)
	}
	require.Eventually(t, func() bool { return count() >= want }, 10*time.Second, time.Millisecond)
}

func through(r blocked.Report, function string) []blocked.Group {
	return slices.DeleteFunc(slices.Clone(r.Groups), func(g blocked.Group) bool {
		return !slices.ContainsFunc(g.Stack, func(f blocked.Frame) bool { return strings.Contains(f.Func, function) })
	})
}

func passThrough(l sync.Locker) {
	l.Lock()
	defer l.Unlock()
}

func TestMutexWaitsAreCountedApartFromEveryOtherKind(t *testing.T) {
	var (
		all, group sync.WaitGroup
		mutex      sync.Mutex
		rw         sync.RWMutex
	)
	cond := sync.NewCond(new(sync.Mutex))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	data := record(t, func() {
		mutex.Lock()
		rw.Lock()
		group.Add(1)
		park(t, &all, 5, "sync.Mutex.Lock", func() { passThrough(&mutex) })
		park(t, &all, 2, "sync.RWMutex.RLock", func() { passThrough(rw.RLocker()) })
		park(t, &all, 3, "sync.WaitGroup.Wait", group.Wait)
		park(t, &all, 1, "sync.Cond.Wait", func() { cond.L.Lock(); cond.Wait() })
		park(t, &all, 1, "IO wait", func() { _, _ = listener.Accept() })
		time.Sleep(2 * threshold)
		mutex.Unlock()
		rw.Unlock()
		group.Done()
		cond.Signal()
		assert.NoError(t, listener.Close())
		all.Wait()
	})
	r := analyze(t, data)

	assert.Equal(t, 7, r.Count(blocked.Mutex))
	assert.Equal(t, 1, r.Count(blocked.Network))
	assert.GreaterOrEqual(t, r.Count(blocked.Sync), 4)
	assert.GreaterOrEqual(t, r.Count(blocked.Sleep), 1)
	first := r.Groups[0]
	assert.Equal(t, 5, first.Count)
	assert.GreaterOrEqual(t, first.Total, 5*2*threshold)
	assert.LessOrEqual(t, first.Max, r.Span)
	assert.Regexp(t, `mutex 7, network 1.*\n\nanalyze_test.go:\d+  blocked_test.passThrough\n  5 × mutex.*, in sync.\(\*Mutex\).Lock\n`, r.Text(1))
	assert.NotRegexp(t, `.{100}|runtime\.|trace\.`, r.Text(100))

	r, err = blocked.Analyze(bytes.NewReader(data), time.Hour)
	require.NoError(t, err)
	assert.Empty(t, r.Groups)
	assert.Contains(t, r.Text(5), "mutex 0, network 0")
}

func TestWaitsThatReachPastTheTraceAreCounted(t *testing.T) {
	var all sync.WaitGroup
	var stuck, freed sync.Mutex
	wait := func() { passThrough(&stuck) }
	stuck.Lock()
	freed.Lock()
	park(t, &all, 2, "sync.Mutex.Lock", wait)
	park(t, &all, 1, "sync.Mutex.Lock", func() { passThrough(&freed) })
	r := analyze(t, record(t, func() {
		park(t, &all, 3, "sync.Mutex.Lock", wait)
		time.Sleep(2 * threshold)
		freed.Unlock()
	}))
	stuck.Unlock()
	all.Wait()

	assert.Equal(t, 6, r.Count(blocked.Mutex))
	groups := through(r, "passThrough")
	require.Len(t, groups, 1)
	assert.Equal(t, 5, groups[0].Count)
	assert.Equal(t, r.Span, groups[0].Max)
	assert.Empty(t, groups[0].Holders)
	assert.Contains(t, r.Text(1), "cannot tell who held the lock")
}

func TestBadInputIsNamed(t *testing.T) {
	for _, text := range []string{"", "go", "goroutine 1 [running]:\nmain.main()"} {
		_, err := blocked.Analyze(strings.NewReader(text), threshold)
		assert.ErrorContains(t, err, "not a Go execution trace")
	}
	data := record(t, func() {})
	for size := 16; size < len(data); size += 7 {
		_, err := blocked.Analyze(bytes.NewReader(data[:size]), threshold)
		require.ErrorContains(t, err, "cut short", "%d of %d bytes", size, len(data))
	}
}
