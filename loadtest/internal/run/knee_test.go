package run

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
)

func curve(points ...[2]float64) (variants []result.Variant) {
	for _, p := range points {
		variants = append(variants, result.Variant{Traffic: result.Traffic{Goodput: p[0], P99MS: &p[1]}, Windows: []result.Window{{}}})
	}
	return variants
}

func TestTheKneeIsWhereGoodputStopsRisingAndLatencyDoesNot(t *testing.T) {
	assert.Equal(t, 1, findKnee(curve([2]float64{50, 900}, [2]float64{100, 500}, [2]float64{109, 600}, [2]float64{200, 700})))
	assert.Equal(t, -1, findKnee(curve([2]float64{50, 100}, [2]float64{100, 200})), "goodput still rises")
	assert.Equal(t, -1, findKnee(curve([2]float64{100, 200}, [2]float64{100, 100})), "latency still falls")
}

func TestAnExpectedFailureExcusesOnlyItsOwnKind(t *testing.T) {
	verdict := func(v result.Variant) result.Verdict {
		variants := []result.Variant{v}
		r := &result.Result{Variants: variants}
		decide(r, nil)
		return r.Verdict
	}
	lost := []string{"order 101 was charged 2 times"}
	assert.Equal(t, result.Confirmed, verdict(result.Variant{Expected: spec.LostMoney, Violations: lost}))
	assert.Equal(t, result.Confirmed, verdict(result.Variant{Expected: spec.Crash, Crash: "order ended", Unaudited: true}))
	assert.Equal(t, result.Refuted, verdict(result.Variant{Expected: spec.Crash, Violations: lost}))
	assert.Equal(t, result.Refuted, verdict(result.Variant{Expected: spec.LostMoney, Crash: "order ended"}))
}
