package livepool

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/platform/gate"
)

func TestAForgottenConnectionIsReportedByItsLineAndStaysLent(t *testing.T) {
	p := newPool(t, func(c *Config) { c.LeakThreshold = time.Millisecond })
	p.KeepLeaks(true)
	borrower := p.Borrower()
	_, _, line, _ := runtime.Caller(0)
	_, err := borrower.Acquire(t.Context())
	require.NoError(t, err)
	borrower.Leave()

	until(t, func() bool { return len(p.Leaks()) == 1 })
	assert.Contains(t, p.Leaks()[0].Stack[0], fmt.Sprintf("borrower_test.go:%d", line+1))
	reconfigure(p, func(c *Config) { c.AcquireTimeout = time.Millisecond })
	_, err = p.Borrower().Acquire(t.Context())
	assertRejected(t, gate.WaitExceeded, err)

	p.Close()
	assert.Zero(t, p.meter.Stats().InUse)
}

func TestAConnectionIsTakenBackOnlyOnceItsBorrowerHasLeft(t *testing.T) {
	p := newPool(t, func(c *Config) { c.Size = 3 })
	p.KeepLeaks(true)
	acquire := func(b *Borrower) *Conn {
		conn, err := b.Acquire(t.Context())
		require.NoError(t, err)
		return conn
	}
	gone, working := p.Borrower(), p.Borrower()
	acquire(gone).Release()
	acquire(gone)
	gone.Leave()
	conn := acquire(working)
	assert.EqualValues(t, 2, p.meter.Stats().InUse)

	p.KeepLeaks(false)
	assert.EqualValues(t, 1, p.meter.Stats().InUse)
	require.NoError(t, conn.Ping(t.Context()))
	working.Leave()
	assert.Zero(t, p.meter.Stats().InUse)
}
