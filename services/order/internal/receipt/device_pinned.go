// BROKEN ON PURPOSE. Do not copy this file: it is a model of Java, and Go does not work this way.
//
// A virtual thread runs on one of a few carrier threads, and looks as cheap as a goroutine. What runs
// out is the carriers: a native call pins one, and every other request needs one to run at all.
// The lab threads shows it.

package receipt

import (
	"context"

	"headroom/services/platform/gate"
)

// Pinned is broken on purpose: it holds a carrier through the call.
type Pinned struct {
	Carriers gate.Limiter
	Call     func() error
}

// Await implements Device.
func (p Pinned) Await(ctx context.Context) error {
	return Native{Threads: p.Carriers, Call: p.Call}.Await(ctx) // THE FLAW: this gate is the one that Mount needs
}

// Mount is what every request must do first in this model: get a turn on a carrier.
func (p Pinned) Mount(ctx context.Context) error {
	_, release, err := p.Carriers.Acquire(ctx)
	if err == nil {
		release()
	}
	return err
}
