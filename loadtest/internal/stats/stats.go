// Package stats summarises samples.
package stats

import (
	"cmp"
	"math"
	"slices"
)

// Quantile is the smallest of the values that a share q of them do not exceed, so it is always a value
// that was measured. It is zero if there are none. It leaves their order alone.
func Quantile[T cmp.Ordered](values []T, q float64) (none T) {
	if len(values) == 0 {
		return none
	}
	if !slices.IsSorted(values) {
		values = slices.Sorted(slices.Values(values))
	}
	const rounding = 1e-9 // 0.07 × 100 is a little over 7
	return values[max(0, int(math.Ceil(q*float64(len(values))-rounding))-1)]
}

// Median is the Quantile of a half.
func Median[T cmp.Ordered](values []T) T { return Quantile(values, 0.5) }
