package outbound

import (
	"context"
	"sync/atomic"
)

// Permit is the right to make one call. Taking it apart from the call lets a caller be shed before
// it has done anything that it would have to undo.
type Permit struct {
	client   *Client
	circuit  *circuit
	freeSlot func()
	probe    atomic.Bool
	released atomic.Bool
	users    atomic.Int32 // the holder, and each call that is under way
}

// Admit takes a permit, which the caller must release. Its errors are those of gate.Gate.Acquire.
func (c *Client) Admit(ctx context.Context, priority Priority) (context.Context, *Permit, error) {
	ctx, freeSlot, err := c.Bulkhead.AcquireWith(ctx, priority.Bulkhead)
	if err != nil {
		return ctx, nil, err
	}
	permit := &Permit{client: c, circuit: c.Breaker.circuitFor(priority), freeSlot: freeSlot}
	probe, err := permit.circuit.allow()
	if err != nil {
		freeSlot()
		return ctx, nil, err
	}
	permit.probe.Store(probe)
	permit.users.Store(1)
	return ctx, permit, nil
}

// Release gives the permit back, as soon as no call is under way on it. Later calls do nothing.
func (p *Permit) Release() {
	if !p.released.Swap(true) {
		p.leave()
	}
}

// passProbe closes the breaker if this call is its probe. A stream does so at its first bytes, or
// every other call would be refused until it ended.
func (p *Permit) passProbe() {
	if p.probe.Swap(false) {
		p.circuit.record(ending{outcome: Answered}, true)
		p.circuit.endProbe()
	}
}

func (p *Permit) leave() {
	if p.users.Add(-1) > 0 {
		return
	}
	if p.probe.Swap(false) {
		p.circuit.endProbe()
	}
	p.freeSlot()
}
