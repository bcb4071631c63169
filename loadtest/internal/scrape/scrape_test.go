package scrape

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReplicasAreSummedButTheirAgesAreNot(t *testing.T) {
	replica := func(n int) []byte {
		return fmt.Appendf(nil, `# TYPE headroom_gate_rejections_total counter
headroom_gate_rejections_total{resource="db",reason="full"} %d
headroom_gate_rejections_total{resource="db",reason="timeout"} 10
headroom_gate_rejections_total{resource="auth",reason="full"} 0
# TYPE headroom_gate_oldest_holder_seconds gauge
headroom_gate_oldest_holder_seconds{resource="db"} %[1]d
# TYPE hold histogram
hold_bucket{le="0.5"} %[1]d
hold_bucket{le="+Inf"} 4
hold_sum 1.5
hold_count 4
`, n)
	}
	s, err := Parse(replica(3), replica(2))
	require.NoError(t, err)
	const rejections = "headroom_gate_rejections_total"
	assert.Equal(t, map[string]float64{"full": 5, "timeout": 20}, s.By(rejections, "reason", "resource", "db"))
	assert.Equal(t, []float64{25, 3, 3, 8},
		[]float64{s.Sum(rejections), s.Sum("headroom_gate_oldest_holder_seconds", "resource", "db"), s.Sum("hold_sum"), s.Sum("hold_count")})
	assert.Equal(t, map[float64]float64{0.5: 5, math.Inf(1): 8}, s.Buckets("hold"))
	for resource, want := range map[string]bool{"auth": true, "payment": false} {
		_, found := s.Lookup(rejections, "resource", resource)
		assert.Equal(t, want, found, resource)
	}

	_, err = Parse([]byte("<html>"))
	assert.Error(t, err)
}
