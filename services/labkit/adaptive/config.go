package adaptive

import (
	"time"

	"github.com/failsafe-go/failsafe-go/adaptivelimiter"

	"headroom/services/platform/envconfig"
	"headroom/services/platform/gate"
)

// Config says whether the limit moves, and how quickly.
type Config struct {
	Enabled                                    bool
	MinPermits, MaxPermits, WarmUpCalls        int
	Window                                     time.Duration
	MinSamples, BaselineAge, CorrelationWindow int
	MaxFactor                                  float64
}

// Declare declares the settings. The defaults are tuned for a change that lasts seconds.
func (c *Config) Declare(d envconfig.Declarer) {
	d.Bool(&c.Enabled, "enabled", false,
		"Move the limit on calls down when they get slower, and up again when they are fast. The permits setting is then only the limit at the start.")
	d.Int(&c.MinPermits, "min_permits", 5, 1, gate.MaxLimit, "The lowest that the adaptive limit can go. If this is above max_permits, max_permits applies.")
	d.Int(&c.MaxPermits, "max_permits", 200, 1, gate.MaxLimit, "The highest that the adaptive limit can go.")
	d.Duration(&c.Window, "window", 50*time.Millisecond, time.Millisecond, time.Minute,
		"The shortest time between two steps of the limit. Below a limit of 100, a step is one permit. failsafe-go's default is 1s.")
	d.Int(&c.MinSamples, "min_samples", 5, 1, 10_000, "The calls that must end between two steps. failsafe-go's default is 50.")
	d.Int(&c.BaselineAge, "baseline_age", 10_000, 1, 1_000_000,
		"For how many windows the limiter remembers the normal time of a call. With a short memory, slow calls soon look normal. failsafe-go's default is 10.")
	d.Int(&c.CorrelationWindow, "correlation_windows", 1, 1, 1000,
		"The windows over which the limiter checks whether more calls at once bring more throughput. Below 10, it does not check. failsafe-go's default is 50.")
	d.Int(&c.WarmUpCalls, "warm_up_calls", 200, 0, 1_000_000,
		"The first calls, whose time is not measured. They wait for new connections, and would make slow calls look normal.")
	d.Float(&c.MaxFactor, "max_factor", 1.2, 1, 100, "The limit rises to at most this many times the calls in progress, or to one more than them. failsafe-go's default is 5.")
}

// build returns a limiter that starts at permits, or as near as the bounds allow. 0 is unlimited.
func (c Config) build(permits int) adaptivelimiter.AdaptiveLimiter[any] {
	lowest, first := min(c.MinPermits, c.MaxPermits), c.MaxPermits
	if permits > 0 {
		first = min(max(permits, lowest), c.MaxPermits)
	}
	return adaptivelimiter.NewBuilder[any]().
		WithLimits(uint(lowest), uint(c.MaxPermits), uint(first)).
		WithRecentWindow(c.Window, c.Window, uint(c.MinSamples)).
		WithBaselineWindow(uint(c.BaselineAge)).
		WithCorrelationWindow(uint(c.CorrelationWindow)).
		// Not WithMaxLimitFactor: 1.2 times 4 rounds down to 4, so a small limit could never rise.
		WithMaxLimitFunc(func(inFlight int) float64 { return max(c.MaxFactor*float64(inFlight), float64(inFlight+1)) }).
		Build()
}
