package send

import (
	"context"
	"errors"
	"slices"
	"time"
)

var errLeft = errors.New("the client hung up")

// Leave makes two in five of the clients hang up, each request's after its own time. A breaker that counts
// those as failures then stays closed. A time of 0, or nil for all, makes them stay.
func (s *Sender) Leave(after []time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.leaveAfter = slices.Clone(after)
}

// stay gives the context of one client. The caller holds the lock.
func (s *Sender) stay(request, turn int) (context.Context, context.CancelFunc) {
	if s.leaveAfter == nil || s.leaveAfter[request] == 0 || turn%5%2 == 0 {
		return s.open, func() {}
	}
	return context.WithTimeoutCause(s.open, s.leaveAfter[request], errLeft)
}
