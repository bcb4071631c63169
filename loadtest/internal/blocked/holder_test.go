package blocked_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/blocked"
)

func awaitReply(reply chan bool) { <-reply }

func refresh(l sync.Locker, reply chan bool) {
	l.Lock()
	defer l.Unlock()
	awaitReply(reply)
}

// Behind a mutex, all but the first waiter are woken by another waiter, which did nothing wrong.
func TestTheSlowHolderIsBlamedAndNotThoseWhoPassTheLockOn(t *testing.T) {
	var rw sync.RWMutex
	mutex := new(sync.Mutex)
	for state, locks := range map[string][2]sync.Locker{"sync.Mutex.Lock": {mutex, mutex}, "sync.RWMutex.RLock": {&rw, rw.RLocker()}} {
		var all sync.WaitGroup
		reply := make(chan bool)
		r := analyze(t, record(t, func() {
			park(t, &all, 1, "chan receive", func() { refresh(locks[0], reply) })
			park(t, &all, 8, state, func() { passThrough(locks[1]) })
			time.Sleep(30 * threshold)
			close(reply)
			all.Wait()
		}))

		g := r.Groups[0]
		require.NotEmpty(t, g.Holders, state)
		assert.Contains(t, g.Own.Func, "passThrough")
		assert.Equal(t, blocked.Channel, g.Holders[0].Doing)
		assert.GreaterOrEqual(t, g.Holders[0].Waited, 8*30*threshold, "all eight waited behind it")
		assert.LessOrEqual(t, g.Holders[0].Waited, g.Total)
		assert.Regexp(t, `unlocked at holder_test.go:\d+  blocked_test.refresh\n`+
			` +meanwhile the holder was blocked at holder_test.go:\d+  blocked_test.refresh\n`+
			` +channel wait, at holder_test.go:\d+  blocked_test.awaitReply\n`, r.Text(1))
	}
}
