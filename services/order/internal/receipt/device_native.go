package receipt

import (
	"context"

	"headroom/services/platform/gate"
)

// Native is a device whose library blocks in the kernel. Go gives each such call an OS thread, never
// gives one back, and ends the process at 10,000, so the calls go through a gate.
type Native struct {
	Threads gate.Limiter
	Call    func() error
}

// Await implements Device. The call cannot be cancelled once it has begun.
func (n Native) Await(ctx context.Context) error {
	_, release, err := n.Threads.Acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	return n.Call()
}
