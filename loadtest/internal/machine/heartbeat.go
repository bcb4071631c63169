package machine

import (
	"slices"
	"sync"
	"time"

	"headroom/loadtest/internal/load"
)

// A Heartbeat notices when this process does not run: it was stopped, it got no core, or the whole
// machine was paused. It is safe for concurrent use.
type Heartbeat struct {
	stop chan struct{}

	mu     sync.Mutex
	last   time.Time
	stalls []load.Stall
}

// StartHeartbeat beats until Stop is called.
func StartHeartbeat() *Heartbeat {
	h := &Heartbeat{stop: make(chan struct{}), last: time.Now()}
	go func() {
		for ticks := time.Tick(load.BeatEvery); ; h.Stalls() {
			select {
			case <-h.stop:
				return
			case <-ticks:
			}
		}
	}()
	return h
}

// Stop ends the heartbeat.
func (h *Heartbeat) Stop() { close(h.stop) }

// Stalls returns those so far. It beats first, so that it includes one that has only just ended.
func (h *Heartbeat) Stalls() []load.Stall {
	h.mu.Lock()
	defer h.mu.Unlock()
	now := time.Now()
	if stall, ok := load.StallAfter(h.last.Round(0), gap(now.Sub(h.last), now.Round(0).Sub(h.last.Round(0)))); ok {
		h.stalls = append(h.stalls, stall)
	}
	h.last = now
	return slices.Clip(h.stalls)
}

// gap needs both clocks. On some systems the monotonic one stands still while the lid is closed. The
// wall clock does not, but it can be set back, which misplaces k6's samples just as a pause does.
func gap(monotonic, wall time.Duration) time.Duration {
	return monotonic + (wall - monotonic).Abs()
}
