// Package stats summarises samples.
package stats

import (
	"cmp"
	"maps"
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

// Filter returns the samples that pass a test.
func Filter[T any](all []T, keep func(T) bool) (kept []T) {
	for _, item := range all {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Count is how many samples pass a test.
func Count[T any](all []T, counts func(T) bool) (n int) {
	for _, item := range all {
		if counts(item) {
			n++
		}
	}
	return n
}

// Share is the part of the samples that pass a test. It is 0 if there are none.
func Share[T any](all []T, counts func(T) bool) float64 {
	return float64(Count(all, counts)) / float64(max(1, len(all)))
}

// Each returns one value of each sample.
func Each[T, V any](all []T, value func(T) V) []V {
	values := make([]V, len(all))
	for i, item := range all {
		values[i] = value(item)
	}
	return values
}

// Commonest returns the distinct values, the most frequent first, and how often each occurs.
func Commonest[T cmp.Ordered](values []T) ([]T, map[T]int) {
	times := map[T]int{}
	for _, value := range values {
		times[value]++
	}
	return slices.SortedFunc(maps.Keys(times), func(a, b T) int { return cmp.Or(times[b]-times[a], cmp.Compare(a, b)) }), times
}
