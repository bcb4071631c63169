package toolcall

import (
	"context"
	"sync/atomic"

	"headroom/services/platform/gate"
	"headroom/services/platform/outbound"
)

// permits are the two slots of one call. They are freed when the call and all that holds them have ended.
type permits struct {
	releaseShared, releaseOwn func()
	holders                   atomic.Int32
}

type permitsKey struct{}

func (g *Guard) admit(ctx context.Context) (_ context.Context, release func(), err error) {
	p := &permits{}
	if ctx, p.releaseShared, err = g.server.shared.Acquire(ctx); err != nil {
		return ctx, nil, err
	}
	if ctx, p.releaseOwn, err = g.bulkhead.Acquire(ctx); err != nil {
		p.releaseShared()
		return ctx, nil, err
	}
	if g.bulkhead.Limited() || g.server.shared.Limited() {
		ctx = context.WithValue(ctx, permitsKey{}, p)
	}
	return ctx, p.hold(), nil
}

func (p *permits) hold() (release func()) {
	p.holders.Add(1)
	return func() {
		if p.holders.Add(-1) == 0 {
			p.releaseOwn()
			p.releaseShared()
		}
	}
}

// KeepPermits returns a client whose calls keep the permits of the tool call in ctx until they end, even
// if they outlast it. With unlimited permits it returns client, since nothing would bound such calls.
func KeepPermits(ctx context.Context, client *outbound.Client) *outbound.Client {
	p, limited := ctx.Value(permitsKey{}).(*permits)
	if !limited {
		return client
	}
	keeping := *client
	keeping.Bulkhead = withPermits{client.Bulkhead, p}
	return &keeping
}

// withPermits is a bulkhead whose slot also holds a tool call's permits.
type withPermits struct {
	bulkhead outbound.Bulkhead
	permits  *permits
}

func (withPermits) Limited() bool { return true }

func (w withPermits) AcquireWith(ctx context.Context, p gate.Priority) (_ context.Context, release func(), _ error) {
	ctx, releaseSlot, err := w.bulkhead.AcquireWith(ctx, p)
	if err != nil {
		return ctx, nil, err
	}
	releasePermits := w.permits.hold()
	return ctx, func() {
		releaseSlot()
		releasePermits()
	}, nil
}
