package liveclient

import (
	"context"

	"headroom/services/platform/gate"
	"headroom/services/platform/outbound"
)

// Behind returns a wrap for New that makes each call take a slot of shared before its own permit. That
// is a cap on the calls to several dependencies together, and no substitute for a bulkhead each.
func Behind(shared outbound.Bulkhead) func(*outbound.Client) {
	return func(c *outbound.Client) { c.Bulkhead = behind{c.Bulkhead, shared} }
}

type behind struct {
	outbound.Bulkhead
	shared outbound.Bulkhead
}

func (b behind) AcquireWith(ctx context.Context, p gate.Priority) (_ context.Context, release func(), _ error) {
	ctx, releaseShared, err := b.shared.AcquireWith(ctx, p)
	if err != nil {
		return ctx, nil, err
	}
	ctx, releaseOwn, err := b.Bulkhead.AcquireWith(ctx, p)
	if err != nil {
		releaseShared()
		return ctx, nil, err
	}
	return ctx, func() {
		releaseOwn()
		releaseShared()
	}, nil
}
