package observe

import (
	"context"
	"time"

	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/scrape"
	"headroom/loadtest/internal/stack"
)

// A mean across a restart or a change of a setting describes neither the stack before nor the stack after.

// restarted also looks for a counter that fell, since not every system gives a start time.
func (h history) restarted() bool {
	for i := 1; i < len(h); i++ {
		after := answered(h[i].Metrics)
		for key, before := range answered(h[i-1].Metrics) {
			if after[key] < before {
				return true
			}
		}
	}
	return h.last().Sum(scrape.StartTime) != h[0].Sum(scrape.StartTime)
}

func (h history) changed(service string) (names []string) {
	for name, at := range h.last().By(scrape.SettingChanged, "setting") {
		if at != h[0].Sum(scrape.SettingChanged, "setting", name) {
			names = append(names, service+"."+name)
		}
	}
	return names
}

// WatchSteady is Watch, done again if a setting changes meanwhile. If they keep changing, it returns
// the third observation, which names them.
func WatchSteady(ctx context.Context, s *stack.Stack, length time.Duration) (result.Observation, error) {
	const mostLooks = 3
	for looks := 1; ; looks++ {
		settle(ctx, s)
		o, err := Watch(ctx, s, length)
		if err != nil || len(o.Changed) == 0 || looks == mostLooks {
			return o, err
		}
	}
}

// settleTime is how long a patch may take to apply, and the queue from before it to drain.
const settleTime = time.Second

// settle waits, for a second at most, until the latest change of a setting has taken effect.
func settle(ctx context.Context, s *stack.Stack) {
	ctx, cancel := context.WithTimeout(ctx, settleTime)
	defer cancel()
	latest := 0.0
	for _, read := range Take(ctx, s, nil).services {
		if read != nil {
			latest = max(latest, read.Sum(scrape.SettingChanged))
		}
	}
	select {
	case <-ctx.Done():
	case <-time.After(time.Until(time.UnixMilli(int64(1000 * latest)).Add(settleTime))):
	}
}
