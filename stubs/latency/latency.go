// Package latency gives the shape of a stub's latencies, so that the stubs draw from the distribution
// that a prediction assumes.
package latency

import "math"

// z99 is how many standard deviations above its mean a normal distribution has its 99th percentile.
const z99 = 2.3263478740408408

// Sigma is the standard deviation of the logarithm of log-normal latencies with this median and 99th percentile.
func Sigma(median, p99 float64) float64 { return math.Log(p99/median) / z99 }
