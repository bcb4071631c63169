package order

import (
	"context"
	"sync"

	"headroom/services/labkit/liveconfig"
)

// while returns a background job that runs job whenever a setting is on, and ends it when it is off.
func while[C any](live *liveconfig.Live[C], on func(*C) bool, job func(context.Context)) func(context.Context) {
	patched := make(chan struct{}, 1)
	live.Watch(func(C) {
		select {
		case patched <- struct{}{}:
		default:
		}
	})
	// await reports false if ctx ends first.
	await := func(ctx context.Context, want bool) bool {
		for ctx.Err() == nil && on(live.Get()) != want {
			select {
			case <-ctx.Done():
			case <-patched:
			}
		}
		return ctx.Err() == nil
	}
	return func(ctx context.Context) {
		for await(ctx, true) {
			running, stop := context.WithCancel(ctx)
			var done sync.WaitGroup
			done.Go(func() { job(running) })
			await(ctx, false)
			stop()
			done.Wait()
		}
	}
}
