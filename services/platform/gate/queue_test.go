package gate_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"headroom/services/platform/gate"
	"headroom/services/platform/seeded"
)

func TestAGateIsABoundedFirstComeFirstServedQueue(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		c := gate.Config{Limit: rapid.IntRange(1, 4).Draw(t, "limit"), QueueLimit: rapid.IntRange(0, 4).Draw(t, "queue"), Wait: time.Hour}
		steps := rapid.SliceOf(rapid.SampledFrom([]string{"arrive", "arrive", "release", "leave"})).Draw(t, "steps")
		rapid.SyncTest(t, func(t *rapid.T) {
			g, meter := newGate(t, c)
			var holders, waiters []*caller
			defer func() {
				for _, w := range waiters {
					w.leave()
				}
			}()
			for _, step := range steps {
				switch {
				case step == "arrive" && len(holders) < c.Limit:
					holders = append(holders, arrive(g))
				case step == "arrive" && (c.QueueLimit == 0 || len(waiters) < c.QueueLimit):
					waiters = append(waiters, arrive(g))
				case step == "arrive":
					require.Equal(t, rejection(gate.QueueFull), arrive(g).err)
				case step == "release" && len(holders) > 0:
					holders[0].release()
					holders[0].release() // must not free a second slot
					next := min(1, len(waiters))
					holders, waiters = append(holders[1:], waiters[:next]...), waiters[next:]
				case step == "leave" && len(waiters) > 0:
					i := rapid.IntRange(0, len(waiters)-1).Draw(t, "leaver")
					waiters[i].leave()
					synctest.Wait()
					require.ErrorIs(t, waiters[i].err, context.Canceled)
					waiters = append(waiters[:i], waiters[i+1:]...)
				}
				synctest.Wait()
				for _, h := range holders {
					require.NotNil(t, h.release, "the longest waiter gets the slot")
				}
				stats := meter.Stats()
				require.Equal(t, len(holders), stats.InUse)
				require.Equal(t, len(waiters), stats.Waiting)
				require.LessOrEqual(t, stats.PeakInUse, c.Limit)
			}
		})
	})
}
