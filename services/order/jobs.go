package order

import (
	"context"
	"sync"

	"headroom/services/labkit/liveconfig"
	"headroom/services/order/internal/checkout"
)

// reconcilerJobs returns the reference's background jobs, which run while reconcile.enabled is on.
func reconcilerJobs(live *liveconfig.Live[Config], reference *checkout.Reconciler) []func(context.Context) {
	enabled := func(c *Config) bool { return c.reconcile }
	type settings struct {
		enabled bool
		config  checkout.ReconcileConfig
	}
	all := func(c *Config) settings { return settings{c.reconcile, c.shop.Reconcile} }
	review := func(c *Config) settings {
		return settings{c.reconcile, checkout.ReconcileConfig{KeyLifetime: c.shop.Reconcile.KeyLifetime}}
	}

	return []func(context.Context){
		restartOnChange(live, all, func(ctx context.Context, s settings) {
			if s.enabled {
				reconciler := *reference
				reconciler.Config = s.config
				reconciler.Run(ctx)
			}
		}),
		restartOnChange(live, enabled, func(ctx context.Context, enabled bool) {
			if enabled {
				reference.ReportOldest(ctx)
			}
		}),
		restartOnChange(live, review, func(ctx context.Context, s settings) {
			reporter := *reference
			reporter.Config = s.config
			if s.enabled {
				reporter.ReportNeedingReview(ctx)
			} else {
				// Labs turn the jobs off to have the pool to themselves. The metric stays, with one count.
				reporter.ReportNeedingReviewAt(ctx, nil)
			}
		}),
	}
}

// restartOnChange returns a background job that runs job with some of the settings. When a patch changes
// those, it ends job, waits for it, and runs it again.
func restartOnChange[C any, S comparable](live *liveconfig.Live[C], pick func(*C) S, job func(context.Context, S)) func(context.Context) {
	patched := make(chan struct{}, 1)
	live.Watch(func(C) {
		select {
		case patched <- struct{}{}:
		default:
		}
	})
	return func(ctx context.Context) {
		for ctx.Err() == nil {
			settings := pick(live.Get())
			running, stop := context.WithCancel(ctx)
			var done sync.WaitGroup
			done.Go(func() { job(running, settings) })
			for ctx.Err() == nil && pick(live.Get()) == settings {
				select {
				case <-ctx.Done():
				case <-patched:
				}
			}
			stop()
			done.Wait()
		}
	}
}
