package gate_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/services/platform/gate"
)

func TestACallerWithPriorityTakesAReservedSlotAndPassesAFullQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, meter := newGate(t, gate.Config{Limit: 2, Reserved: 0.5, Wait: time.Second, QueueLimit: 1})
		holder, waiter := arrive(g), arrive(g)
		require.NotNil(t, holder.release)
		require.Nil(t, waiter.release)
		require.Equal(t, rejection(gate.QueueFull), arrive(g).err)

		_, releaseReserved, err := g.AcquireWith(t.Context(), gate.Priority{UseReserved: true, SkipQueueLimit: true})
		require.NoError(t, err)
		time.AfterFunc(time.Millisecond, holder.release)
		_, releaseNext, err := g.AcquireWith(t.Context(), gate.Priority{UseReserved: true, SkipQueueLimit: true})
		require.NoError(t, err)
		assert.Equal(t, 2, meter.Stats().InUse)

		time.Sleep(time.Second - time.Millisecond)
		synctest.Wait()
		assert.Equal(t, rejection(gate.WaitExceeded), waiter.err, "its two waits together are one Wait")
		assert.Zero(t, meter.Stats().Waiting)
		releaseReserved()
		releaseNext()
		assert.NotNil(t, arrive(g).release, "the waiter kept nothing")
	})
}

func TestEachPartOfAPriorityGivesOnlyWhatItNames(t *testing.T) {
	for priority, want := range map[gate.Priority]error{
		{UseReserved: true}:                        nil,
		{MinWait: time.Hour}:                       rejection(gate.QueueFull),
		{SkipQueueLimit: true}:                     rejection(gate.WaitExceeded),
		{SkipQueueLimit: true, MinWait: time.Hour}: nil,
	} {
		synctest.Test(t, func(t *testing.T) {
			g, _ := newGate(t, gate.Config{Limit: 2, Reserved: 0.5, Wait: time.Second, QueueLimit: 1})
			time.AfterFunc(time.Minute, arrive(g).release)
			defer arrive(g).leave() // it fills the queue
			_, _, err := g.AcquireWith(t.Context(), priority)
			assert.Equal(t, want, err, "%+v", priority)
		})
	}
}

func TestOneSlotIsNeverReserved(t *testing.T) {
	g, _ := newGate(t, gate.Config{Limit: 3, Reserved: 1})
	_, _, err := g.Acquire(t.Context())
	require.NoError(t, err)
	_, _, err = g.Acquire(t.Context())
	assert.Equal(t, rejection(gate.WaitExceeded), err)
}
