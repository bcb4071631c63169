package provider

import (
	"math"
	"math/rand/v2"
	"sync"
	"time"

	"headroom/services/platform/gate"
	"headroom/stubs/latency"
)

// longestTail is the cap, in multiples of the p99. A log-normal distribution has none of its own.
const longestTail = 10

// tail draws latencies from a log-normal distribution. The draws start again whenever the median or the
// p99 changes, so that every variant of a lab meets the same slow calls in the same order.
type tail struct {
	mu          sync.Mutex
	median, p99 time.Duration
	random      *rand.Rand
}

// draw returns the next call's latency. A p99 that is not above the median means no tail: settings
// change one at a time, and a stub that is made slower than its p99 must still be slower.
func (t *tail) draw(c Config) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.median != c.Latency || t.p99 != c.LatencyP99 {
		t.median, t.p99, t.random = c.Latency, c.LatencyP99, rand.New(rand.NewPCG(c.seed, 0))
	}
	if t.median == 0 || t.p99 <= t.median {
		return t.median
	}
	drawn := float64(t.median) * math.Exp(latency.Sigma(float64(t.median), float64(t.p99))*t.random.NormFloat64())
	return time.Duration(min(drawn, float64(longestTail*t.p99), float64(gate.MaxWait)))
}
